import type { Token } from "./words.ts";

/** An excerpt on one line. `highlights` are the matching stretches of it, in order, as `slice` takes them. */
export interface Snippet {
  snippet: string;
  highlights: [start: number, end: number][];
}

/** About `length` characters of `text`, from where the most of the query's terms stand together. */
export function snippetOf(text: string, matches: Token[], length: number): Snippet {
  const lead = Math.floor(length / 4);
  const first = densestStart(matches, length - lead);
  const from = wordEdge(text, Math.max(0, Math.min(first - lead, text.length - length)), -1);
  const to = wordEdge(text, Math.min(text.length, from + length), 1);

  const highlights: Snippet["highlights"] = [];
  let snippet = from > 0 ? "…" : "";
  let copied = from;
  const copyTo = (end: number) => {
    snippet += text.slice(copied, end).replace(/\s+/g, " ");
    copied = end;
  };
  for (const { start, end } of matches) {
    if (start < from || end > to || end <= copied) continue;
    const touched = start <= copied ? highlights.pop() : undefined;
    copyTo(Math.max(start, copied));
    const opened = touched?.[0] ?? snippet.length;
    copyTo(end);
    highlights.push([opened, snippet.length]);
  }
  copyTo(to);
  return { snippet: (snippet.trimEnd() + (to < text.length ? "…" : "")).toWellFormed(), highlights };
}

function densestStart(matches: Token[], width: number): number {
  let best = { start: 0, terms: 0 };
  const lastSeen = new Map<string, number>();
  for (const { term, start, end } of matches) {
    lastSeen.set(term, start);
    const within = [...lastSeen.values()].filter((seen) => seen >= Math.min(start, end - width));
    if (within.length > best.terms) best = { start: Math.min(...within), terms: within.length };
  }
  return best.start;
}

/** Moves a cut a little way in `direction`, if that keeps it from splitting a word. */
function wordEdge(text: string, cut: number, direction: 1 | -1): number {
  for (let at = cut; Math.abs(at - cut) < 20; at += direction)
    if (at <= 0 || at >= text.length || /\s/.test(text.charAt(direction === 1 ? at : at - 1))) return at;
  return cut;
}
