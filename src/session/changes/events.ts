import type { ChangeSet, Changes, FileChange, MoreChanges } from "../../core/changes.ts";
import type { SessionEvent } from "../../core/events.ts";
import { plural } from "../../core/format.ts";
import type { Undone } from "../../observer/undo.ts";

const FIRST_FILES = 100;
const FILES_A_PAGE = 1000;
const NAMED_FILES = 10;

export const changesEvent = (changeSet: ChangeSet): Changes => ({
  type: "changes",
  ...changeSet,
  files: changeSet.files.slice(0, FIRST_FILES),
});

export function eventsFor(changeSet: ChangeSet): (Changes | MoreChanges)[] {
  const pages: MoreChanges[] = [];
  for (let from = FIRST_FILES; from < changeSet.files.length; from += FILES_A_PAGE)
    pages.push({ type: "changes.more", files: changeSet.files.slice(from, from + FILES_A_PAGE) });
  return [...pages, changesEvent(changeSet)];
}

/** The first few files by name, quoted so that no name can pass for a sentence. */
function inBrief(files: FileChange[]): string {
  const named = files.slice(0, NAMED_FILES).map(({ path, change }) => `${JSON.stringify(path)} (${change})`);
  const rest = files.length > NAMED_FILES ? ` and ${files.length - NAMED_FILES} more` : "";
  return named.join(", ") + rest;
}

export const driftText = (files: FileChange[]): string =>
  `${plural(files.length, "file")} changed on disk since the last turn: ${inBrief(files)}.`;

/** The rest of an undo's turn. The note is how the agent comes to hear of it. */
export function undoEnding({ changeSet, failure }: Undone, runtime: string): SessionEvent[] {
  const { files, undoes } = changeSet;
  const text = `The user undid the file changes of turn ${undoes}. That changed ${plural(files.length, "file")}: ${inBrief(files)}. Read them again before relying on them.`;
  const error = { kind: "other", message: `The undo failed (${failure}), and was taken back.` } as const;
  return [
    ...eventsFor(changeSet),
    ...(files.length > 0 ? [{ type: "note", text } as const] : []),
    {
      type: "turn.ended",
      runtime,
      model: null,
      ...(failure ? { status: "failed", error } : { status: "completed" }),
    },
  ];
}
