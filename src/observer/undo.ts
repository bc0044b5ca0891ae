import { randomUUID } from "node:crypto";
import type { ChangeSet } from "../core/changes.ts";
import { type Bundle, deriveBundle, reversed } from "./bundle.ts";
import { changeSetOf } from "./change-set.ts";
import { envelopeOf } from "./closing.ts";
import { remove } from "./disk.ts";
import type { OpenTurn } from "./open-turn.ts";
import { restore } from "./restore.ts";
import { copyShelf, loadShelf, saveShelf } from "./shelf.ts";
import type { Site } from "./site.ts";
import { type Change, withChanges } from "./snapshot.ts";
import { bytesIn } from "./storage.ts";
import { reasonOf } from "./walk.ts";

/** Writes the journal, before any file is touched: the undo's own bundle. It is also what undoes the undo. */
export const journal = ({ storage, session }: Site, turn: OpenTurn, undoing: Bundle): Bundle =>
  deriveBundle(storage.bundleOf(session, turn.facts.turn), undoing, undoing.place);

export interface Undone {
  changeSet: ChangeSet;
  /** Why the undo was taken back. `changeSet` then holds whatever could not be. */
  failure?: string;
}

/** Carries out a journalled undo, from its start or from wherever a crash left it. */
export async function carryOut(site: Site, turn: OpenTurn, journalled: Bundle): Promise<Undone> {
  const { root } = turn.facts;
  let changes: Change[];
  let failure: string | undefined;
  try {
    changes = await restore(root, journalled);
  } catch (error) {
    failure = reasonOf(error);
    const putBack = await restore(root, { ...journalled, ...reversed(journalled) });
    const paths = new Set(putBack.map(({ path }) => path));
    changes = journalled.changes.filter(({ path }) => !paths.has(path));
  }
  const done = { ...journalled, changes };
  if (changes.length === 0) remove(journalled.place);
  else if (changes.length < journalled.changes.length) deriveBundle(done.place, done, done.place);
  rememberAsSeen(site, changes);
  site.storage.grewBy(bytesIn(done.place));
  const envelope = { ...envelopeOf(site, turn, []), undoes: turn.facts.undoes };
  return { changeSet: await changeSetOf(done, done.contents, envelope), failure };
}

/** What the session's own undo did is not drift. */
function rememberAsSeen({ storage, session }: Site, changes: Change[]): void {
  const shelf = storage.lastOf(session);
  const last = loadShelf(shelf);
  if (!last) return;
  const name = randomUUID();
  const { base } = saveShelf(shelf, name, { ...last, snapshot: withChanges(last.snapshot, changes) });
  copyShelf(shelf, name, [base.name], shelf);
}
