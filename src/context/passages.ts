import type { Excerpt } from "./excerpts.ts";
import { namesIn } from "./names.ts";
import { remembered } from "./remembered.ts";
import { textTokens } from "./tokens.ts";

/** A name on more lines than this points to no place in particular. */
const MOST_PLACES = 4;
const LINES_BEFORE = 2;
const LINES_AFTER = 4;

const indexOf = remembered(({ text }: Excerpt) => ({
  lines: text.split("\n"),
  places: new Map<string, number[]>(),
}));

/** `excerpt` cut down to the lines around `topics`, or `null` if it has none of them. */
export function passagesAbout(topics: Set<string>, excerpt: Excerpt): Excerpt | null {
  const names = namesIn(excerpt.origin).filter((name) => topics.has(name));
  if (names.length === 0) return null;
  const { lines, places } = indexOf(excerpt);
  const wanted = new Uint8Array(lines.length);
  for (const name of names) {
    const found = places.get(name) ?? [...lines.keys()].filter((place) => lines[place]?.includes(name));
    places.set(name, found);
    if (found.length > MOST_PLACES) continue;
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
