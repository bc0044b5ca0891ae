import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { MAX_LINE_BYTES, splitLines } from "../../src/core/lines.ts";
import { checkpointOf, damageSince } from "../../src/runtimes/checkpoint.ts";
import { readTranscript } from "../../src/runtimes/transcript-lines.ts";

function fileOf(text: string) {
  const folder = mkdtempSync(join(tmpdir(), "muster-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "file"), text);
  return join(folder, "file");
}

/** Each record's `n`, counted on from the cursor's state, and "damage" for each fault. */
async function read(path: string, cursor: string | null = null) {
  const open = (count = 0) => ({
    skips: (head) => head.startsWith('{"skip"'),
    translate: ({ n }) => [{ type: `${++count}:${n}` }],
    save: () => count,
  });
  const batches = [];
  for await (const batch of readTranscript(path, cursor, open)) batches.push(batch);
  return { seen: batches.flatMap(({ entries }) => entries.map(({ type }) => type)), batches };
}

test("finds the same lines however the bytes arrive", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "\r", "\u2028", "😀"), size: "medium" });
  const sameLines = fc.asyncProperty(text, fc.integer({ min: 1, max: 20 }), async (source, size) => {
    const bytes = Buffer.from(source);
    const chunks = [];
    for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
    const lines = [];
    for await (const some of splitLines(chunks, { limit: 10 })) lines.push(...some);

    const expected = source.match(/[^\n]*\n|[^\n]+/g) ?? [];
    expect(lines.map(({ start, end }) => bytes.toString("utf8", start, end))).toEqual(expected);
    expect(lines.map((line) => line.bytes?.toString())).toEqual(
      expected
        .map((line) => line.replace("\n", ""))
        .map((line) => (Buffer.byteLength(line) > 10 ? undefined : line)),
    );
  });
  await fc.assert(sameLines, { seed: 1 });
});

test.each([
  ["a byte order mark, CRLF and blank lines", '\uFEFF{"n":"a"}\r\n\r\n{"n":"b"}\r\n', ["1:a", "2:b"]],
  ["no final line break", '{"n":"a"}\n{"n":"b"}', ["1:a", "2:b"]],
  ["a skipped line, unparsed", '{"skip" broken\n{"n":"a"}\n', ["1:a"]],
  ["garbage", 'oops\n[1]\n{"n":"a"}\n', ["damage", "damage", "1:a"]],
  ["NUL bytes after a torn record", '{"skip":"to\0\0\0{"n":"a"}\n', ["damage", "1:a"]],
  ["NUL bytes between records", '{"n":"a"}\0\0{"n":"b"}\n', ["damage", "1:a", "2:b"]],
])("reads a file with %s", async (_, text, expected) => {
  expect((await read(fileOf(text))).seen).toEqual(expected);
});

test("skips a record past the limit, and goes on from any batch", async () => {
  const path = fileOf(`{"n":"a"}\n{"n":"${"x".repeat(MAX_LINE_BYTES)}"}\n{"n":"b"}\n{"n":`);
  const { seen, batches } = await read(path);
  appendFileSync(path, '"c"}\n');

  expect(seen).toEqual(["1:a", "damage", "2:b", "damage"]);
  expect((await read(path, batches[0].cursor)).seen).toEqual(["damage", "2:b", "3:c"]);
  expect((await read(path, batches.at(-1).cursor)).seen).toEqual(["3:c"]);
});

test("throws a read error", async () => {
  await expect(read(join(fileOf(""), "below"))).rejects.toThrow("ENOTDIR");
  await expect(damageSince(join(fileOf(""), "x".repeat(300)), null)).rejects.toThrow();
});

test.each([
  ["growth", '{"n":1}\n{"n":2}\n{"n":3}\n', null],
  ["a torn line after it", '{"n":1}\n{"n":2}\n{"n":', null],
  ["a corrupt line after it", '{"n":1}\n{"n":2}\n{"n":\n', "in its file, the line at byte 16 is corrupt"],
  ["a cut", '{"n":1}\n', "its file has been cut short"],
  ["a lost line, then growth", '{"n":1}\n{"n":3}\n{"n":4}\n', "its file has been rewritten"],
  ["emptying", "", "its file is empty"],
])("judges a checkpoint against %s", async (_, text, damage) => {
  const path = fileOf('{"n":1}\n{"n":2}\n');
  const checkpoint = await checkpointOf(path);
  expect(await damageSince(path, checkpoint)).toBeNull();
  writeFileSync(path, text);
  expect(await damageSince(path, checkpoint)).toBe(damage);
});
