import type { ChangedFile, ChangeSet, FileSide } from "../core/changes.ts";
import type { TurnChanges } from "./bundle.ts";
import { Pace } from "./pace.ts";
import type { Contents } from "./pack.ts";
import { digestOf, receiptOf } from "./receipt.ts";
import { isWithheld } from "./secret-paths.ts";
import { lineCountsOf } from "./sides.ts";
import { type FileState, named, typeOf } from "./snapshot.ts";

/** Past this, the files that are left go uncounted rather than hold up the end of the turn. */
const COUNTING_MS = 5000;

export type Envelope = Omit<ChangeSet, "receipt" | "count" | "lines" | "files">;

const sideOf = (file: FileState | null, withHash: boolean): FileSide | null =>
  file && (withHash ? { sha256: file.sha256, size: file.size, type: typeOf(file) } : { type: typeOf(file) });

/** What the record keeps of a turn's changes: no contents, and not even a hash of anything that may be secret. */
export async function changeSetOf(
  { changes, ignored }: Pick<TurnChanges, "changes" | "ignored">,
  contents: Contents,
  envelope: Envelope,
): Promise<ChangeSet> {
  const [pace, deadline] = [new Pace(), performance.now() + COUNTING_MS];
  const files: ChangedFile[] = [];
  const lines = { added: 0, removed: 0 };
  for (const change of changes) {
    const [isIgnored, withheld] = [ignored.has(change.path), isWithheld(change)];
    const file: ChangedFile = {
      ...named(change),
      before: sideOf(change.before, !isIgnored && !withheld),
      after: sideOf(change.after, !isIgnored && !withheld),
      lines: performance.now() < deadline ? await lineCountsOf(change, contents) : null,
    };
    if (isIgnored) file.ignored = true;
    if (withheld) file.withheld = true;
    lines.added += file.lines?.added ?? 0;
    lines.removed += file.lines?.removed ?? 0;
    files.push(file);
    if (pace.due) await pace.rest();
  }
  return {
    receipt: digestOf(receiptOf({ ...envelope, files })),
    ...envelope,
    count: files.length,
    lines,
    files,
  };
}

/** The change set of a turn that could not be observed. */
export const unobserved = (envelope: Envelope): Promise<ChangeSet> =>
  changeSetOf({ changes: [], ignored: new Set() }, () => null, envelope);
