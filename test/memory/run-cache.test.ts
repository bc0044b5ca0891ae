import { expect, test } from "vitest";
import { RunCache } from "../../src/store/text/run-cache.ts";

test("every run gets its own value, and repeats only if it has come before, however many there are", () => {
  const cache = new RunCache((run) => run);
  const words = Array.from({ length: 150_000 }, (_, n) => (n % 3 ? n.toString(36) : `é${n % 999}`));
  const runs = [...words, "x".repeat(64), "x".repeat(65), "😀", ...words.slice(-9)];
  const text = runs.join(" -");
  const [seen, wrong] = [new Set(), []];
  let count = 0;
  cache.scan(text, (value, start, repeats) => {
    if (value !== runs[count++] || !text.startsWith(value, start) || (repeats && !seen.has(value)))
      wrong.push(value);
    seen.add(value);
  });
  expect([count, wrong]).toEqual([runs.length, []]);
});
