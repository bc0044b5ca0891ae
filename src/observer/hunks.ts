import { structuredPatch } from "diff";
import type { LineCounts } from "../core/changes.ts";

/** Finding the shortest diff takes time by the square of its length. Past this, the file is replaced whole. */
const MAX_EDITS = 2000;
const NO_NEWLINE = "\\ No newline at end of file";

export interface Hunks {
  /** One character for each byte, so that text in any encoding comes through unchanged. */
  text: string;
  lines: LineCounts;
}

const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;

function marked(text: string, mark: string): string[] {
  const lines = text.split("\n").map((line) => mark + line);
  return lines.at(-1) === mark ? lines.slice(0, -1) : [...lines, NO_NEWLINE];
}

const count = (lines: string[], mark: string) => lines.filter((line) => line.startsWith(mark)).length;

function replaceWhole(before: string, after: string) {
  const lines = marked(before, "-").concat(marked(after, "+"));
  const hunk = { oldStart: 1, oldLines: count(lines, "-"), newStart: 1, newLines: count(lines, "+"), lines };
  return lines.length > 0 ? [hunk] : [];
}

export function hunksOf(beforeBytes: Buffer, afterBytes: Buffer): Hunks {
  const [before, after] = [beforeBytes.toString("latin1"), afterBytes.toString("latin1")];
  const options = { context: 3, maxEditLength: MAX_EDITS };
  const shortest = before && after ? structuredPatch("", "", before, after, "", "", options) : undefined;
  const hunks = shortest?.hunks ?? replaceWhole(before, after);
  const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) =>
    [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`].concat(lines),
  );
  return {
    text: lines.map((line) => `${line}\n`).join(""),
    lines: { added: count(lines, "+"), removed: count(lines, "-") },
  };
}
