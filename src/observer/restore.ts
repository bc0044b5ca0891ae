import {
  chmodSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import type { Bundle, FolderModes } from "./bundle.ts";
import { blockingParent, isFileOrLink, statsAt } from "./disk.ts";
import { Pace } from "./pace.ts";
import { type BytePath, childOf, onDisk, parentOf, parentsOf } from "./paths.ts";
import { type Change, type FileState, isSame, typeOf } from "./snapshot.ts";
import { stateNow } from "./undo-check.ts";
import { UNDO_DRAFT } from "./walk.ts";

const PERMISSIONS = 0o7777;

const isFolder = (root: string, path: BytePath) =>
  !blockingParent(root, path) && statsAt(onDisk(root, path))?.isDirectory() === true;

const namesAt = (root: string, path: BytePath) => readdirSync(onDisk(root, path), "latin1");

/** Removes the folder at `path` if it holds nothing but folders, and says whether the place is free for a file. */
function makeWay(root: string, path: BytePath): boolean {
  const isHollow = (folder: BytePath): boolean =>
    isFolder(root, folder) && namesAt(root, folder).every((name) => isHollow(childOf(folder, name)));
  const removeHollow = (folder: BytePath) => {
    for (const name of namesAt(root, folder)) removeHollow(childOf(folder, name));
    rmdirSync(onDisk(root, folder));
  };
  if (blockingParent(root, path)) return false;
  if (isHollow(path)) removeHollow(path);
  const stats = statsAt(onDisk(root, path));
  return !stats || isFileOrLink(stats);
}

function write(root: string, path: BytePath, file: FileState, bytes: Buffer, modes: FolderModes): void {
  for (const parent of parentsOf(path).filter((parent) => !statsAt(onDisk(root, parent)))) {
    const mode = modes.get(parent);
    mkdirSync(onDisk(root, parent), { mode: mode && 0o700 });
    if (mode) chmodSync(onDisk(root, parent), (mode & PERMISSIONS) | 0o700);
  }
  const draft = onDisk(root, childOf(parentOf(path), UNDO_DRAFT));
  if (typeOf(file) === "link") symlinkSync(bytes, draft);
  else {
    writeFileSync(draft, bytes, { mode: 0o600, flag: "wx" });
    chmodSync(draft, file.mode & PERMISSIONS);
  }
  renameSync(draft, onDisk(root, path));
}

/**
 * Takes each path that is in its `before` state to its `after` state, and leaves any other alone. Running
 * it again after a crash therefore finishes the job, and running its reverse takes it back. Returns the
 * changes that are now in effect.
 */
export async function restore(root: string, { changes, folders, contents }: Bundle): Promise<Change[]> {
  const pace = new Pace();
  const done = new Set<Change>();
  for (const parent of new Set(changes.map(({ path }) => parentOf(path))))
    if (isFolder(root, parent)) rmSync(onDisk(root, childOf(parent, UNDO_DRAFT)), { force: true });

  // Removals come first, as a file may return where a folder stands, or a folder where a file does.
  for (const change of changes.toSorted((a, b) => Number(a.after !== null) - Number(b.after !== null))) {
    if (pace.due) await pace.rest();
    const { path, before, after } = change;
    const found = await stateNow(root, path, pace);
    if (!isSame(found, after)) {
      if (!isSame(found, before)) continue;
      if (after) {
        const bytes = contents(after);
        if (!bytes || !makeWay(root, path)) continue;
        // Permissions that someone has set since are theirs to keep.
        const chosenSince = found && found.mode !== before?.mode && typeOf(found) === typeOf(after);
        write(root, path, chosenSince ? found : after, bytes, folders.after);
      } else unlinkSync(onDisk(root, path));
    }
    done.add(change);
  }

  const innermostFirst = [...folders.before.keys()].sort().reverse();
  for (const folder of innermostFirst)
    if (!folders.after.has(folder) && isFolder(root, folder) && namesAt(root, folder).length === 0)
      rmdirSync(onDisk(root, folder));
  return changes.filter((change) => done.has(change));
}
