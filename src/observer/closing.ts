import type { ChangeSet } from "../core/changes.ts";
import { folderModes, saveBundle } from "./bundle.ts";
import { changeSetOf, type Envelope, unobserved } from "./change-set.ts";
import { remove } from "./disk.ts";
import type { OpenTurn } from "./open-turn.ts";
import type { Opening } from "./opening.ts";
import { Pace } from "./pace.ts";
import { contentsIn, PackWriter } from "./pack.ts";
import { show } from "./paths.ts";
import { readChanged } from "./scan.ts";
import { markCopiedSecrets } from "./secret-paths.ts";
import { copyShelf, saveShelf } from "./shelf.ts";
import type { Site } from "./site.ts";
import { type Change, compare, type Snapshot } from "./snapshot.ts";
import type { Base } from "./snapshot-file.ts";
import type { StampChecker } from "./stamp-checker.ts";
import { bytesIn } from "./storage.ts";
import { reasonOf, walk } from "./walk.ts";

const CLOSING = "closing";
const MAX_LISTED = 100;

export interface Closing {
  changeSet: ChangeSet;
  changes: Change[];
  base?: Base;
}

export function envelopeOf(site: Site, turn: OpenTurn | null, gaps: string[]): Envelope {
  const envelope: Envelope = { gaps, scope: site.policy, pruned: [], head: turn?.facts.head ?? null };
  return turn?.overlapped ? { ...envelope, overlapped: true } : envelope;
}

export const notObserved = async (site: Site, turn: OpenTurn | null, reason: string): Promise<Closing> => ({
  changeSet: await unobserved(envelopeOf(site, turn, [`File changes were not observed: ${reason}.`])),
  changes: [],
});

function unreadable(...snapshots: Snapshot[]): string[] {
  const unknown = [...new Map(snapshots.flatMap((snapshot) => [...snapshot.unknown]))];
  const gaps = unknown
    .slice(0, MAX_LISTED)
    .map(([path, why]) => `${show(path).path} could not be read: ${why}.`);
  return unknown.length > MAX_LISTED
    ? [...gaps, `${unknown.length - MAX_LISTED} more could not be read.`]
    : gaps;
}

/** Scans again in the opening's scope, and keeps what differs as the turn's bundle. Never rejects. */
export function takeClosing(
  site: Site,
  turn: OpenTurn,
  opening: Opening,
  checker?: StampChecker,
): Promise<Closing> {
  return close(site, turn, opening, checker).catch((error) => notObserved(site, turn, reasonOf(error)));
}

async function close(site: Site, turn: OpenTurn, opening: Opening, checker?: StampChecker): Promise<Closing> {
  const { tree, storage, session } = site;
  const { scope, snapshot: before } = opening;
  const [pack, pace] = [new PackWriter(turn.place), new Pace()];
  const walked = await walk(tree, { previous: before, previousScope: scope, checker, pace });
  const after = await readChanged(tree, walked, pace, { pack, older: opening.packs });

  const changes = compare(before, after);
  markCopiedSecrets(changes, before);
  const ignored = new Set(changes.map(({ path }) => path).filter((path) => scope.ignores(path)));
  const folders = { before: folderModes(before, changes), after: folderModes(after, changes) };
  const gaps = [...opening.gaps, ...unreadable(before, after)];
  const contents = contentsIn(turn.place);
  const bundle = storage.bundleOf(session, turn.facts.turn);
  let base: Base | undefined;
  try {
    await pack.flush();
    const sound = changes.length === 0 || (await saveBundle(bundle, { changes, ignored, folders }, contents));
    const packs = pack.size > 0 ? new Map(opening.packs).set(pack.name, pack.size) : opening.packs;
    base = saveShelf(turn.place, CLOSING, { ...opening, snapshot: after, packs }).base;
    copyShelf(turn.place, CLOSING, [base.name], storage.lastOf(session));
    copyShelf(turn.place, CLOSING, [base.name, ...packs.keys()], storage.cacheOf(tree.root));
    // The next turn makes all copies anew if some may be damaged, or may be an erased session's.
    if (!sound || storage.sawErasure(session)) remove(storage.cacheOf(tree.root));
    storage.grewBy(bytesIn(bundle) + bytesIn(turn.place, opening.borrowed));
  } catch (error) {
    gaps.push(`Copies of the changed files could not be saved: ${reasonOf(error)}.`);
  }

  const pruned = [...after.pruned]
    .sort()
    .slice(0, MAX_LISTED)
    .map((path) => show(path).path);
  const envelope = { ...envelopeOf(site, turn, gaps), scope: scope.facts.policy, pruned };
  return { changeSet: await changeSetOf({ changes, ignored }, contents, envelope), changes, base };
}
