import { accessSync, constants, readdirSync } from "node:fs";
import type { Bundle } from "./bundle.ts";
import { blockingParent, isFileOrLink, statsAt } from "./disk.ts";
import { Pace } from "./pace.ts";
import { type BytePath, childOf, onDisk, parentsOf, show } from "./paths.ts";
import { MAX_KEPT_BYTES, MIB, readFile } from "./read-file.ts";
import { type Change, type FileState, isSame } from "./snapshot.ts";
import type { Conflict } from "./types.ts";
import { reasonOf } from "./walk.ts";

/** The file or link at `path` now. Nothing is, below a link. */
export async function stateNow(root: string, path: BytePath, pace: Pace): Promise<FileState | null> {
  return blockingParent(root, path) ? null : ((await readFile(onDisk(root, path), pace))?.state ?? null);
}

/** Everything at or below `path` that is not a directory. */
function* occupants(root: string, path: BytePath): Generator<BytePath> {
  const stats = statsAt(onDisk(root, path));
  if (!stats) return;
  if (!stats.isDirectory()) yield path;
  else
    for (const name of readdirSync(onDisk(root, path), "latin1")) yield* occupants(root, childOf(path, name));
}

function obstacle(root: string, path: BytePath, leaving: Set<BytePath>): BytePath | undefined {
  const parent = blockingParent(root, path);
  if (parent) return leaving.has(parent) ? undefined : parent;
  const stats = statsAt(onDisk(root, path));
  if (stats && !isFileOrLink(stats))
    for (const found of occupants(root, path)) if (!leaving.has(found)) return found;
  return undefined;
}

/** Why the tree does not allow each of the bundle's changes to be made, from its `before` to its `after`. */
export async function conflictsOf(root: string, { changes, contents }: Bundle): Promise<Conflict[]> {
  const pace = new Pace();
  const leaving = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));

  async function reasonAgainst({ path, before, after }: Change): Promise<string | null> {
    const found = await stateNow(root, path, pace);
    if (!isSame(found, before)) return `${!found ? "deleted" : before ? "changed" : "created"} since`;
    if (after && after.size > MAX_KEPT_BYTES)
      return `larger than ${MAX_KEPT_BYTES / MIB} MiB, so no copy was kept`;
    if (after && !contents(after)) return "its copy is missing or damaged";
    const inTheWay = after && obstacle(root, path, leaving);
    if (inTheWay) return `${show(inTheWay).path} is in the way`;
    const nearest = parentsOf(path).findLast((parent) => statsAt(onDisk(root, parent))?.isDirectory());
    if (!blockingParent(root, path)) accessSync(onDisk(root, nearest ?? ""), constants.W_OK);
    return null;
  }

  const conflicts: Conflict[] = [];
  for (const change of changes) {
    const reason = await reasonAgainst(change).catch(
      (error) => `cannot be read or replaced (${reasonOf(error)})`,
    );
    if (reason) conflicts.push({ path: show(change.path).path, reason });
    if (pace.due) await pace.rest();
  }
  return conflicts;
}
