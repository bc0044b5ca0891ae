import type { FileChange } from "../core/changes.ts";
import { blockingParent } from "./disk.ts";
import { Pace } from "./pace.ts";
import { contentsIn } from "./pack.ts";
import { type BytePath, onDisk } from "./paths.ts";
import { readFile } from "./read-file.ts";
import { readChanged } from "./scan.ts";
import { markCopiedSecrets } from "./secret-paths.ts";
import { loadShelf } from "./shelf.ts";
import { diffOf } from "./sides.ts";
import type { Site } from "./site.ts";
import { changeOf, compare, fileAt, named, type Snapshot } from "./snapshot.ts";
import type { FileDiff } from "./types.ts";
import { isInView, type View } from "./view.ts";
import { type Tree, walk } from "./walk.ts";

// Comparing a saved snapshot with the disk as it is now. This writes nothing, so any process may do it.

async function scanFrom(tree: Tree, { snapshot, scope }: View): Promise<Snapshot> {
  const pace = new Pace();
  return readChanged(tree, await walk(tree, { previous: snapshot, previousScope: scope, pace }), pace);
}

/** Ignored files are left out, since logs and caches change all the time. */
export const driftBetween = (last: View, now: Snapshot): FileChange[] =>
  compare(last.snapshot, now)
    .filter(({ path }) => !last.scope.ignores(path))
    .map(named);

/** What changed since the session last saw its directory. */
export async function driftNow({ tree, storage, session }: Site): Promise<FileChange[]> {
  const last = loadShelf(storage.lastOf(session));
  return last ? driftBetween(last, await scanFrom(tree, last)) : [];
}

/** How the running turn has changed `paths` so far, or all that it has changed. */
export async function* diffsSoFar(
  { tree, storage, session }: Site,
  paths?: BytePath[],
): AsyncGenerator<FileDiff> {
  const shelf = storage.openTurnOf(session);
  const opening = loadShelf(shelf);
  if (!opening) return;
  const copies = contentsIn(shelf);
  for (const path of paths ??
    compare(opening.snapshot, await scanFrom(tree, opening)).map(({ path }) => path)) {
    if (!isInView(tree, opening, path)) continue;
    const now = blockingParent(tree.root, path)
      ? null
      : await readFile(onDisk(tree.root, path), new Pace()).catch(() => undefined);
    const change = now !== undefined && changeOf(path, fileAt(opening.snapshot, path), now?.state ?? null);
    if (!change) continue;
    markCopiedSecrets([change], opening.snapshot);
    yield diffOf(change, (file) => (file === now?.state ? now.bytes : copies(file)));
  }
}
