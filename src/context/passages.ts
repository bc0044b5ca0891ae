import type { Excerpt } from "./excerpts.ts";
import { namesInText } from "./names.ts";
import { remembered } from "./remembered.ts";
import { textTokens } from "./tokens.ts";

/** A name on more lines than this points to no place in particular. */
const MOST_PLACES = 4;
const LINES_BEFORE = 2;
const LINES_AFTER = 4;

const indexOf = remembered(({ text }: Excerpt) => {
  const lines = text.split("\n");
  const places = new Map<string, number[]>();
  for (const [place, line] of lines.entries())
    for (const name of namesInText(line))
      places.set(name, [...(places.get(name) ?? []).slice(-MOST_PLACES), place]);
  return { lines, places: [...places].filter(([, found]) => found.length <= MOST_PLACES) };
});

/** `excerpt` cut down to the lines around `names`, or `null` if it has none of them. */
export function passagesAbout(names: Set<string>, excerpt: Excerpt): Excerpt | null {
  const { lines, places } = indexOf(excerpt);
  const wanted = new Uint8Array(lines.length);
  for (const [name, found] of places) {
    if (!names.has(name)) continue;
    for (const place of found) wanted.fill(1, Math.max(0, place - LINES_BEFORE), place + LINES_AFTER + 1);
  }
  const kept: string[] = [];
  for (let start = wanted.indexOf(1), end = 0; start >= 0; start = wanted.indexOf(1, end)) {
    end = wanted.includes(0, start) ? wanted.indexOf(0, start) : lines.length;
    kept.push(lines.slice(start, end).join("\n"));
  }
  const text = kept.join("\n…\n");
  return text ? { ...excerpt, text, tokens: textTokens(text) } : null;
}
