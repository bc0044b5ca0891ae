import { randomUUID } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { makeFolder, namesIn, remove, share, unlessMissing } from "./disk.ts";
import type { BytePath } from "./paths.ts";
import { Scope, type ScopeFacts } from "./scope.ts";
import type { Snapshot } from "./snapshot.ts";
import {
  type Base,
  type Columns,
  type Folders,
  fileFormat,
  fromColumns,
  loadBase,
  saveBase,
  toColumns,
} from "./snapshot-file.ts";

// A shelf is a directory that holds one snapshot: a small state file, the base that it differs from, and
// the packs that it points into. Written files never change, and shelves share them by hard link. So no
// process waits for another, each keeps what it needs alive, and any shelf can be deleted at any time.

export const STATE = "state";

export interface Shelved {
  root: string;
  snapshot: Snapshot;
  scope: Scope;
  base: Base;
  /** How many bytes were ever added to each pack. */
  packs: Map<string, number>;
}

interface State extends Omit<Snapshot, "folders">, Pick<Shelved, "root" | "packs"> {
  scope: ScopeFacts;
  base: string;
  changed: Columns;
  removed: BytePath[];
}

const stateFile = fileFormat<State>("state/1");

/** `known` is a base already in memory, which saves reading it again. */
export function loadShelf(shelf: string, known?: Base): Shelved | null {
  const state = stateFile.read(join(shelf, STATE));
  const base = state && (known?.name === state.base ? known : loadBase(shelf, state.base));
  if (!base) return null;
  const folders = new Map(base.folders);
  for (const path of state.removed) folders.delete(path);
  for (const [path, folder] of fromColumns(state.changed)) folders.set(path, folder);
  const { root, pruned, unknown, packs } = state;
  return { root, snapshot: { folders, pruned, unknown }, scope: new Scope(state.scope), base, packs };
}

export const rootOnShelf = (shelf: string): string | undefined => stateFile.read(join(shelf, STATE))?.root;

/** Writes what differs from the base, or a new base once that is more than a small part of the tree. */
export function saveShelf(
  shelf: string,
  name: string,
  saved: Omit<Shelved, "base"> & { base?: Base },
): Shelved {
  const { root, snapshot, scope, packs } = saved;
  const { folders, pruned, unknown } = snapshot;
  let { base } = saved;
  const changed: Folders = new Map();
  let [entries, changedEntries] = [0, 0];
  for (const [path, folder] of folders) {
    entries += folder.entries.size;
    if (base?.folders.get(path) === folder) continue;
    changed.set(path, folder);
    changedEntries += folder.entries.size;
  }
  if (!base || changedEntries > 200 + entries / 25 || !existsSync(join(shelf, base.name))) {
    base = saveBase(shelf, folders);
    changed.clear();
  }
  const removed = [...base.folders.keys()].filter((path) => !folders.has(path));
  const state = { root, pruned, unknown, packs, removed, scope: scope.facts, base: base.name };
  stateFile.write(join(shelf, name), { ...state, changed: toColumns(changed) });
  return { ...saved, base };
}

/** Makes `to` hold the state file `name` of `from` and the `files` that go with it, and nothing else. */
export function copyShelf(from: string, name: string, files: string[], to: string): void {
  makeFolder(to);
  const unwanted = new Set(namesIn(to));
  for (const file of files) if (!unwanted.delete(file)) share(join(from, file), join(to, file));
  const draft = join(to, randomUUID());
  // Another process may be tidying this shelf, in which case its snapshot serves as well.
  if (share(join(from, name), draft)) unlessMissing(() => renameSync(draft, join(to, STATE)));
  unwanted.delete(STATE);
  for (const file of unwanted) remove(join(to, file));
}

const MAX_PACKS = 16;

/**
 * The packs worth keeping: the largest few of those that are mostly in use. The next scan reads the files
 * of any other pack from the tree again, which is all the compaction that the store needs.
 */
export function packsToKeep({ snapshot, packs }: Shelved): [name: string, size: number][] {
  const used = new Map<string, number>();
  for (const { entries } of snapshot.folders.values())
    for (const file of entries.values())
      if (file) used.set(file.pack, (used.get(file.pack) ?? 0) + file.size);
  const dense = [...packs].filter(([name, size]) => (used.get(name) ?? 0) * 2 > size);
  return dense.length > MAX_PACKS ? dense.sort(([, a], [, b]) => b - a).slice(0, MAX_PACKS / 2) : dense;
}
