/** Token counts. `input` excludes cache reads and writes; `reasoning` is inside `output`. */
export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  reasoning: number;
}

/** A count past this, in one report, is a fault of whoever made it. */
export const MOST_TOKENS = 1e10;

export const NO_USAGE: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0 };

function combine(a: Usage, b: Usage, merge: (a: number, b: number) => number): Usage {
  return {
    input: merge(a.input, b.input),
    cacheRead: merge(a.cacheRead, b.cacheRead),
    cacheWrite: merge(a.cacheWrite, b.cacheWrite),
    output: merge(a.output, b.output),
    reasoning: merge(a.reasoning, b.reasoning),
  };
}

export const addUsage = (a: Usage, b: Usage): Usage => combine(a, b, (x, y) => x + y);

/** What `total` holds beyond `counted`, field by field and never below zero. */
export const usageBeyond = (total: Usage, counted: Usage): Usage =>
  combine(total, counted, (x, y) => Math.max(0, x - y));

/** `usage` without the counts that cannot be true. */
export const believable = (usage: Usage): Usage =>
  combine(usage, NO_USAGE, (count, none) => (count <= MOST_TOKENS ? count : none));

/** Everything that the model read, cached or not. */
export const promptTokens = (usage: Usage): number => usage.input + usage.cacheRead + usage.cacheWrite;

export const totalTokens = (usage: Usage): number => promptTokens(usage) + usage.output;
