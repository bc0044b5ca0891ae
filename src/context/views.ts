import type { Excerpt } from "./excerpts.ts";
import { opening } from "./tokens.ts";

/** One view of each file, in which no passage stands twice and none that an edit has replaced. */
export function mergedViews(newestFirst: Excerpt[]): string[] {
  const shown = new Set<string>();
  const rewritten = new Set<string>();
  const files = new Map<string, { parts: string[]; replaced: Set<string> }>();
  for (const { source, text, replaced = "", whole } of newestFirst) {
    if (rewritten.has(source)) continue;
    if (whole) rewritten.add(source);
    const file = files.get(source) ?? { parts: [], replaced: new Set() };
    const lines = text.split("\n");
    const part = withoutKnown(lines, shown, file.replaced);
    files.set(source, file);
    if (part) file.parts.push(part);
    const added = new Set(lines);
    for (const line of lines) shown.add(line);
    for (const line of replaced.split("\n")) if (!added.has(line)) file.replaced.add(line);
  }
  return [...files]
    .filter(([, { parts }]) => parts.length > 0)
    .map(([source, { parts }]) => `--- ${opening(source.replaceAll("\n", " "), 40)}\n${parts.join("\n…\n")}`);
}

/** Puts `…` for known lines. A short run of them stays, since a lone brace or blank line is no repeat. */
function withoutKnown(lines: string[], shown: Set<string>, replaced: Set<string>): string {
  const kept: string[] = [];
  let run: string[] = [];
  const endRun = () => {
    const stale = run.some((line) => replaced.has(line) && /\w/.test(line));
    kept.push(...(run.length > 2 || stale ? ["…"] : run));
    run = [];
  };
  for (const line of lines) {
    if (shown.has(line) || replaced.has(line)) run.push(line);
    else {
      endRun();
      kept.push(line);
    }
  }
  if (kept.length > 0) endRun();
  return kept.join("\n").replace(/^…\n|\n…$/g, "");
}
