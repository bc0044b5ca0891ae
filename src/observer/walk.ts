import { lstatSync, readdirSync, type Stats } from "node:fs";
import { codeOf, MusterError, messageOf } from "../core/errors.ts";
import { isFileOrLink, isMissing } from "./disk.ts";
import type { Pace } from "./pace.ts";
import { type BytePath, childOf, onDisk } from "./paths.ts";
import type { Scope } from "./scope.ts";
import {
  emptySnapshot,
  type FileState,
  type Folder,
  hasStamp,
  type Snapshot,
  type Stamp,
  stampOf,
  UNTRUSTED,
} from "./snapshot.ts";
import type { StampChecker } from "./stamp-checker.ts";

/** The directory under observation, and how to look at it. */
export interface Tree {
  root: string;
  /** Muster's home, where it lies inside. Opening a file there would drop the store's locks. */
  home: BytePath | null;
  maxFiles: number;
  maxReadBytes: number;
  /** Trust no stamp. */
  rehash: boolean;
  now(): number;
}

export interface WalkOptions {
  /** The last view of the tree, and the scope that it was taken in. */
  previous: Snapshot;
  previousScope: Scope;
  /** A new scope, which learns the tree's rules on the way. Without one, the previous scope holds. */
  learning?: Scope;
  /** Whether a file whose stamp holds still needs no reading. */
  suffices?(file: FileState): boolean;
  /** Called before a folder is listed. */
  onFolder?(path: BytePath, stats: Stats): void;
  checker?: StampChecker;
  from?: BytePath;
  pace: Pace;
}

/** A file that is new, or whose stamp has moved. Its state belongs in `entries`. */
export interface Unread {
  path: BytePath;
  stamp: Stamp;
  known: FileState | null;
  entries: Folder["entries"];
}

export interface Walk {
  snapshot: Snapshot;
  unread: Unread[];
  /** A change this recent may be followed by another with the same timestamp, so its stamp proves nothing. */
  settledBefore: number;
}

const TIMESTAMP_GRAIN_MS = 2000;

/** Undo writes a file under this name, then renames it. */
export const UNDO_DRAFT = ".muster-undo-draft";

export const isSkipped = (name: BytePath): boolean => name === ".git" || name === UNDO_DRAFT;

export const reasonOf = (error: unknown): string =>
  String(codeOf(error) ?? "").match(/^E[A-Z]+$/)?.[0] ?? messageOf(error);

/** Looks at every entry in scope, and opens none but ignore files. Never follows a link. */
export async function walk(tree: Tree, options: WalkOptions): Promise<Walk> {
  const { previous, previousScope, learning, suffices, pace, from = "" } = options;
  const snapshot = emptySnapshot();
  const unread: Unread[] = [];
  const settledBefore = tree.now() - TIMESTAMP_GRAIN_MS;
  const vouch = options.checker?.start();
  const holds = (file: FileState) => !tree.rehash && (suffices?.(file) ?? true);
  let files = 0;

  function look(path: BytePath): Stats | undefined {
    try {
      return lstatSync(onDisk(tree.root, path));
    } catch (error) {
      if (!isMissing(error)) snapshot.unknown.set(path, reasonOf(error));
      return undefined;
    }
  }

  function list(path: BytePath, stats: Stats, old: Folder | undefined): Folder {
    if (old?.ctime === stats.ctimeMs && old.ino === stats.ino && !tree.rehash) return old;
    const entries: Folder["entries"] = new Map();
    for (const name of readdirSync(onDisk(tree.root, path), "latin1"))
      entries.set(name, old?.entries.get(name) ?? null);
    const ctime = stats.ctimeMs < settledBefore ? stats.ctimeMs : UNTRUSTED;
    return { ctime, ino: stats.ino, mode: stats.mode, entries };
  }

  /** While the rules are as they were, so is each decision, which saves matching every folder against them. */
  function prunes(path: BytePath, sameRules: boolean): boolean {
    if (path === tree.home || (sameRules && previous.pruned.has(path))) return true;
    return !(sameRules && previous.folders.has(path)) && (learning ?? previousScope).prunes(path);
  }

  const start = look(from);
  const stack = start?.isDirectory() ? [{ path: from, stats: start, sameRules: true }] : [];
  for (let next = stack.pop(); next; next = stack.pop()) {
    options.onFolder?.(next.path, next.stats);
    const old = previous.folders.get(next.path);
    let folder: Folder;
    try {
      folder = list(next.path, next.stats, old);
    } catch (error) {
      if (!isMissing(error)) snapshot.unknown.set(next.path, reasonOf(error));
      continue;
    }
    learning?.learn(tree.root, next.path, folder.entries);
    const sameRules = next.sameRules && (learning?.agreesWith(previousScope, next.path) ?? true);
    const vouched = old !== undefined && vouch?.(old) && folder === old;

    for (const [name, known] of folder.entries) {
      if (isSkipped(name)) continue;
      if (++files % 64 === 0 && pace.due) await pace.rest();
      if (known && vouched && holds(known)) continue;
      const path = childOf(next.path, name);
      const stats = look(path);
      if (known && stats && hasStamp(known, stats) && holds(known)) continue;
      const isFile = stats !== undefined && isFileOrLink(stats);
      if (known || isFile) {
        if (folder === old) folder = { ...old, entries: new Map(old.entries) };
        folder.entries.set(name, null);
      }
      if (isFile) unread.push({ path, stamp: stampOf(stats), known, entries: folder.entries });
      else if (stats?.isDirectory()) {
        files--;
        if (prunes(path, sameRules)) snapshot.pruned.add(path);
        else stack.push({ path, stats, sameRules });
      }
    }
    snapshot.folders.set(next.path, folder);
    if (files > tree.maxFiles) throw overLimit(`more than ${tree.maxFiles} files`, "max_files");
  }
  const failure = snapshot.unknown.get("");
  if (failure) throw new MusterError("failed", `the directory cannot be read (${failure})`);
  return { snapshot, unread, settledBefore };
}

export const overLimit = (what: string, setting: string): MusterError =>
  new MusterError(
    "refused",
    `the directory holds ${what}; raise observer.${setting} in config.toml, or add to observer.prune`,
  );
