import fc from "fast-check";

/** `FUZZ` multiplies the number of cases, and `FUZZ_SEED` chooses others. */
export const runs = (count: number) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: count * Number(process.env.FUZZ ?? 1),
  endOnFailure: true,
});

const DEPTH = 20_000;

/** As JSON text, since some of these cannot be written by `JSON.stringify`. */
const AWKWARD = [
  ...[
    "null",
    "true",
    "[]",
    "{}",
    "[null]",
    '""',
    "0",
    "-1",
    "1.5",
    "1e15",
    "9007199254740991",
    "1e999",
    "-1e999",
  ],
  ...['"__proto__"', '"constructor"', '{"__proto__":{"polluted":1}}', '{"toString":1}', '{"length":1e9}'],
  ...['"\\u0000"', '"\\ud800"', '"a\\nb"', '"../.."', '"-x"', JSON.stringify("x".repeat(3000))],
  ...[
    '"+275760-09-13T00:00:00Z"',
    '"-000001-01-01T00:00:00Z"',
    '"9999-12-31T23:59:59Z"',
    '"1969-01-01T00:00:00Z"',
  ],
  "[".repeat(DEPTH) + "]".repeat(DEPTH),
  `${'{"a":'.repeat(DEPTH)}1${"}".repeat(DEPTH)}`,
];

const value = fc.oneof(
  { weight: 6, arbitrary: fc.nat(AWKWARD.length - 1).map((index) => AWKWARD[index]) },
  { weight: 1, arbitrary: fc.json({ maxDepth: 2 }) },
);

/** Says which of a record's values to replace, and with what. */
export const edit = fc.record({ place: fc.noBias(fc.nat()), value });

const HOLE = "\0hole\0";

/** `record` as JSON, with one value replaced. Everything else stays valid, so the edit reaches deep code. */
export function edited(record: unknown, { place, value }) {
  let values = 0;
  JSON.stringify(record, (_, each) => (values++ ? each : record));
  let left = place % values;
  return JSON.stringify(record, (_, each) => (left-- === 0 ? HOLE : each)).replace(
    JSON.stringify(HOLE),
    () => value,
  );
}

/** Text made of `pieces` that mean something to a parser, and of any characters at all. */
export const textOf = (...pieces: string[]) =>
  fc.string({
    unit: fc.oneof(
      { weight: 5, arbitrary: fc.constantFrom(...pieces, ...' \n\r\t\0"\\\ud800\u2028\ufeff') },
      { weight: 1, arbitrary: fc.string({ unit: "binary", maxLength: 4 }) },
    ),
    maxLength: 30,
    size: "max",
  });
