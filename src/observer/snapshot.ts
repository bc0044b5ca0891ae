import { constants, type Stats } from "node:fs";
import type { FileChange, FileSide } from "../core/changes.ts";
import { type BytePath, byPath, childOf, nameOf, parentOf, parentsOf, show } from "./paths.ts";

/** What `lstat` says of a file or link. While it holds, the bytes are taken to be the same. */
export interface Stamp {
  ctime: number;
  mtime: number;
  size: number;
  ino: number;
  mode: number;
}

/** A file or link, the hash of its bytes, and where a copy of them is kept. */
export interface FileState extends Stamp {
  sha256: string;
  /** "" when there is no copy. */
  pack: string;
  offset: number;
}

export interface Folder {
  ctime: number;
  ino: number;
  mode: number;
  /** Every name in the listing. Anything but a file or link is `null`. */
  entries: Map<BytePath, FileState | null>;
}

/** One view of a directory tree. Snapshots share the folders that did not change between them. */
export interface Snapshot {
  folders: Map<BytePath, Folder>;
  /** Directories that the scope leaves out. */
  pruned: Set<BytePath>;
  /** Files and directories that could not be read, each with the reason. */
  unknown: Map<BytePath, string>;
}

export interface Change {
  path: BytePath;
  before: FileState | null;
  after: FileState | null;
  /** The bytes are those of a secret-looking file, under another name. */
  copiesSecret?: true;
}

export const emptySnapshot = (): Snapshot => ({ folders: new Map(), pruned: new Set(), unknown: new Map() });

export const fileAt = (snapshot: Snapshot, path: BytePath): FileState | null =>
  snapshot.folders.get(parentOf(path))?.entries.get(nameOf(path)) ?? null;

export const stampOf = ({ ctimeMs, mtimeMs, size, ino, mode }: Stats): Stamp => ({
  ctime: ctimeMs,
  mtime: mtimeMs,
  size,
  ino,
  mode,
});

export const hasStamp = (file: Stamp, stats: Stats): boolean =>
  file.ctime === stats.ctimeMs &&
  file.mtime === stats.mtimeMs &&
  file.size === stats.size &&
  file.ino === stats.ino &&
  file.mode === stats.mode;

export function typeOf({ mode }: { mode: number }): FileSide["type"] {
  if ((mode & constants.S_IFMT) === constants.S_IFLNK) return "link";
  return mode & 0o100 ? "executable" : "file";
}

export const isSame = (a: FileState | null, b: FileState | null): boolean =>
  a === b || (a !== null && b !== null && a.sha256 === b.sha256 && typeOf(a) === typeOf(b));

const GUARDED =
  /^\.(?:(?:agents|aws|claude|codex|pi)(?:\/[^/]+)?|bash_profile|bashrc|gitconfig|gitmodules|idea|mcp\.json|profile|ripgreprc|vscode|zprofile|zshrc)$/;

/** A sandbox guards settings that do not exist by mounting over empty, read-only stand-ins. */
const isPlaceholder = (path: BytePath, file: FileState): boolean =>
  file.size === 0 && (file.mode & 0o222) === 0 && GUARDED.test(path);

/** The change between two states of one path, if they differ. */
export function changeOf(path: BytePath, was: FileState | null, after: FileState | null): Change | null {
  const before = was && isPlaceholder(path, was) ? null : was;
  if (isSame(before, after) || (!before && after && isPlaceholder(path, after))) return null;
  return { path, before, after };
}

export const inverse = (change: Change): Change => ({
  ...change,
  before: change.after,
  after: change.before,
});

export const named = ({ path, before, after }: Change): FileChange => ({
  ...show(path),
  change: before === null ? "added" : after === null ? "deleted" : "modified",
});

/** Whether the snapshot can say nothing of `path`. */
export const isBlindTo = ({ pruned, unknown }: Snapshot, path: BytePath): boolean =>
  unknown.has(path) || parentsOf(path).some((parent) => pruned.has(parent) || unknown.has(parent));

/** Every file that differs, in byte order. What either snapshot could not see is never a change. */
export function compare(before: Snapshot, after: Snapshot): Change[] {
  const changes: Change[] = [];
  const consider = (path: BytePath, was: FileState | null, is: FileState | null) => {
    const change = changeOf(path, was, is);
    if (change && !isBlindTo(before, path) && !isBlindTo(after, path)) changes.push(change);
  };
  for (const [path, folder] of after.folders) {
    const old = before.folders.get(path);
    if (old === folder) continue;
    for (const [name, file] of folder.entries) {
      const was = old?.entries.get(name) ?? null;
      if (file && !isSame(was, file)) consider(childOf(path, name), was, file);
    }
  }
  for (const [path, old] of before.folders) {
    const folder = after.folders.get(path);
    if (old === folder) continue;
    for (const [name, was] of old.entries)
      if (was && !folder?.entries.get(name)) consider(childOf(path, name), was, null);
  }
  return changes.sort(byPath);
}

/** A stamp that matches nothing, so the next scan looks afresh. */
export const UNTRUSTED = -1;

/** `snapshot` with each change's `after` in place. */
export function withChanges(snapshot: Snapshot, changes: Change[]): Snapshot {
  const folders = new Map(snapshot.folders);
  for (const { path, after } of changes) {
    const parent = parentOf(path);
    let folder = folders.get(parent);
    if (!folder || folder === snapshot.folders.get(parent)) {
      folder = { ino: 0, mode: 0, ...folder, ctime: UNTRUSTED, entries: new Map(folder?.entries) };
      folders.set(parent, folder);
    }
    folder.entries.set(nameOf(path), after && { ...after, ctime: UNTRUSTED });
  }
  return { ...snapshot, folders };
}
