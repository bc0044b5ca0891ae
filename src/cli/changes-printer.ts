import { plural } from "../core/format.ts";
import type { ChangedFile, ChangeSummary, FileChange, LineCounts } from "../index.ts";
import { notice, plain, stderr } from "./output.ts";

const LETTERS = { added: "A", modified: "M", deleted: "D" };
const LIVE_LINES = 20;

/** A name may hold a line break, and must still take one line. */
export const pathText = (path: string): string => plain(/[\t\n\r]/.test(path) ? JSON.stringify(path) : path);

const linesText = ({ added, removed }: LineCounts) => `+${added} -${removed}`;

export function fileLine({
  change,
  path,
  lines,
  ignored,
  withheld,
}: FileChange & Partial<ChangedFile>): string {
  const remarks = [lines && linesText(lines), ignored && "ignored by git", withheld && "contents withheld"];
  return [`${LETTERS[change]} ${pathText(path)}`, ...remarks.filter(Boolean)].join("  ");
}

export const summaryText = ({ count, lines, receipt }: ChangeSummary): string =>
  `${plural(count, "file")} changed, ${linesText(lines)} · receipt ${receipt.slice(0, "sha256:".length + 12)}`;

/** What the reader must know before trusting a change set. */
export function caveatsOf({ gaps, closedLate, overlapped, count }: ChangeSummary): string[] {
  return [
    ...gaps.slice(0, 3),
    gaps.length > 3 && `The receipt is incomplete for ${gaps.length - 3} more reasons.`,
    closedLate && "The turn was killed and closed late, so later edits may be included.",
    overlapped && count > 0 && "Another session ran here during the turn, so its edits may be included.",
  ].filter((caveat) => caveat !== false && caveat !== undefined);
}

export function printCaveats(changes: ChangeSummary): void {
  for (const caveat of caveatsOf(changes)) stderr.line(stderr.style("yellow", plain(caveat)));
}

export function printChangeSummary(changes: ChangeSummary): void {
  if (changes.count > 0) notice(summaryText(changes));
  printCaveats(changes);
}

/** Prints a line for each file as a turn changes it, without repeating itself or flooding the screen. */
export function liveChangePrinter(): (change: FileChange) => void {
  const shown = new Map<string, boolean>();
  return (change) => {
    const gone = change.change === "deleted";
    if (shown.size > LIVE_LINES || shown.get(change.path) === gone) return;
    shown.set(change.path, gone);
    notice(shown.size > LIVE_LINES ? "  …" : `  ${fileLine(change)}`);
  };
}
