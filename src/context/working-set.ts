import { type Block, isStep } from "./blocks.ts";
import { type Excerpt, excerptsOf } from "./excerpts.ts";
import { opening } from "./tokens.ts";

/** How long each kind of text stays in use, against a file that was read. */
const LIFE = { written: 4.5, read: 1, browsed: 0.15 };
/** The steps over which the pace of editing is judged. */
const PACE_STEPS = 60;

/** How much sooner a part is dropped than one of about 1,000 tokens. An edit needs only a little of it. */
const bulk = (tokens: number) => ((tokens + 200) / 1000) ** 0.8;

/**
 * The parts of files, from the event `from` on, that the next edits are likely to need, newest first.
 * A part's chance falls with its age, and falls per token with its size. A session that edits a lot for
 * what it reads keeps everything longer.
 */
export function workingSet(recent: Block[], from: number, reach: number): Excerpt[] {
  const steps = recent.filter(isStep).reverse();
  const life = reach * Math.sqrt(editingPace(steps));
  return steps.flatMap((step, age) =>
    step.first < from
      ? []
      : excerptsOf(step).filter(({ kind, tokens }) => (age + 2) * bulk(tokens) <= life * LIFE[kind]),
  );
}

/** Recent edits for each 2,000 tokens read. It starts from 1, so that a few steps cannot swing it. */
function editingPace(newestFirst: Block[]): number {
  let edits = 3;
  let reads = 3;
  for (const [age, step] of newestFirst.entries()) {
    const weight = Math.exp(-age / PACE_STEPS);
    for (const { kind, tokens } of excerptsOf(step)) {
      if (kind === "written") edits += weight;
      else reads += (weight * tokens) / 2000;
    }
  }
  return edits / reads;
}

/** One view of each file, in which no passage stands twice and none that an edit has replaced. */
export function mergedViews(newestFirst: Excerpt[]): string[] {
  const shown = new Set<string>();
  const files = new Map<string, { parts: string[]; replaced: Set<string> }>();
  for (const { source, text, replaced = "" } of newestFirst) {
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
