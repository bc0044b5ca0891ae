/** A power of two. */
const MOST_RUNS = 1 << 16;
const SLOTS = MOST_RUNS * 4;
const LONGEST_CACHED = 64;
/** How far a run may lie from its own slot, so that text made to collide cannot slow every look-up. */
const MOST_PROBES = 16;
const IN_RUN = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[a-z\d]/i.test(String.fromCharCode(code))),
);

/**
 * Remembers a value for each run of letters, digits and characters beyond ASCII. All that is adopted passes
 * through here and nearly every run has been seen before, so it is found in flat arrays, without cutting out a
 * string. Runs are numbered from 1 as they come, which keeps the common ones close together.
 */
export class RunCache<Value> {
  private readonly slots = new Int32Array(SLOTS);
  private readonly letters = new Uint16Array(MOST_RUNS * LONGEST_CACHED);
  /** By number: where the run's letters end, the last text that it was found in, and its value. */
  private readonly ends = new Int32Array(MOST_RUNS + 1);
  private readonly foundIn = new Int32Array(MOST_RUNS + 1);
  private values: Value[] = [];
  private texts = 0;

  constructor(private readonly compute: (run: string) => Value) {}

  /** Visits the runs of `text` in order. `repeats` is true only of one that has come earlier in it. */
  scan(text: string, visit: (value: Value, start: number, repeats: boolean) => void): void {
    const { foundIn } = this;
    const inRun = IN_RUN;
    const codes = codesOf(`${text} `);
    const current = ++this.texts;
    let start = 0;
    let hash = 0;
    for (let at = 0; at < codes.length; at++) {
      const code = codes[at] ?? 0;
      if (code >= 128 || inRun[code]) {
        hash = Math.imul(hash ^ code, 0x9e3779b1);
        continue;
      }
      if (at > start) {
        const number = at - start > LONGEST_CACHED ? 0 : this.numberOf(codes, start, at, hash >>> 14);
        const cached = number > 0 ? this.values[number - 1] : undefined;
        visit(
          cached ?? this.compute(text.slice(start, at)),
          start,
          number > 0 && foundIn[number] === current,
        );
        foundIn[number] = current;
      }
      start = at + 1;
      hash = 0;
    }
  }

  /** 0 if there is no room for it. */
  private numberOf(codes: Uint16Array, start: number, end: number, home: number): number {
    const { slots, letters, ends } = this;
    for (let probe = 0; probe < MOST_PROBES; probe++) {
      const slot = (home + probe) & (SLOTS - 1);
      const number = slots[slot];
      if (!number) return this.add(codes.subarray(start, end), slot);
      let letter = ends[number - 1] ?? 0;
      if (ends[number] !== letter + end - start) continue;
      let at = start;
      while (at < end && codes[at] === letters[letter++]) at++;
      if (at === end) return number;
    }
    return 0;
  }

  private add(run: Uint16Array, slot: number): number {
    if (this.values.length === MOST_RUNS) {
      this.slots.fill(0);
      this.values = [];
      return 0;
    }
    const number = this.values.push(this.compute(String.fromCharCode(...run)));
    const from = this.ends[number - 1] ?? 0;
    this.letters.set(run, from);
    this.ends[number] = from + run.length;
    this.foundIn[number] = 0;
    this.slots[slot] = number;
    return number;
  }
}

function codesOf(text: string): Uint16Array {
  const { buffer, byteOffset } = Buffer.from(text, "utf16le");
  return new Uint16Array(buffer, byteOffset, text.length);
}
