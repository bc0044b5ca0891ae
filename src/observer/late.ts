import { loadBundle } from "./bundle.ts";
import { notObserved, takeClosing } from "./closing.ts";
import type { OpenTurn } from "./open-turn.ts";
import { loadShelf } from "./shelf.ts";
import type { Site } from "./site.ts";
import { carryOut, type Undone } from "./undo.ts";
import { reasonOf } from "./walk.ts";

/** Finishes what a killed process left open: closes its turn as the directory is now, or completes its undo. */
export async function closeLate(site: Site, turn: OpenTurn): Promise<Undone> {
  const { changeSet, failure } = await finish(site, turn).catch(
    (error): Promise<Undone> => notObserved(site, turn, reasonOf(error)),
  );
  return { changeSet: { ...changeSet, closedLate: true }, failure };
}

async function finish(site: Site, turn: OpenTurn): Promise<Undone> {
  const { root, undoes } = turn.facts;
  if (root !== site.tree.root)
    return notObserved(site, turn, "the directory moved before the turn was closed");
  const journalled = undoes !== undefined && loadBundle(site.storage.bundleOf(site.session, turn.facts.turn));
  if (journalled) return carryOut(site, turn, journalled);
  const opening = loadShelf(turn.place);
  if (!opening) return notObserved(site, turn, "the turn was killed, and there is no snapshot of its start");
  return takeClosing(site, turn, { ...opening, gaps: [], borrowed: [] });
}
