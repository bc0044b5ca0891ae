import {
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { codeOf } from "../core/errors.ts";
import { type BytePath, onDisk, parentsOf } from "./paths.ts";

export const OWNER_ONLY = { mode: 0o600 };

/** Nothing is there, or the way to it leads through a file or round a loop of links. */
export const isMissing = (error: unknown): boolean =>
  /^(?:ENOENT|ENOTDIR|ELOOP)$/.test(String(codeOf(error)));

/** The result of `action`, or `null` if what it reads does not exist. */
export function unlessMissing<Result>(action: () => Result): Result | null {
  try {
    return action();
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
}

const NO_THROW = { throwIfNoEntry: false };

export const statsAt = (path: string | Buffer): Stats | null =>
  unlessMissing(() => lstatSync(path, NO_THROW)) ?? null;

/** `null` for anything but a plain file: reading a FIFO would wait for ever. */
export const textAt = (path: string | Buffer): string | null =>
  statsAt(path)?.isFile() ? unlessMissing(() => readFileSync(path, "utf8")) : null;

export const namesIn = (folder: string): string[] => unlessMissing(() => readdirSync(folder)) ?? [];

export const isFileOrLink = (stats: Stats): boolean => stats.isFile() || stats.isSymbolicLink();

/** The outermost parent of `path` that exists but is no real directory. Nothing below a link is in the tree. */
export const blockingParent = (root: string, path: BytePath): BytePath | undefined =>
  parentsOf(path).find((parent) => statsAt(onDisk(root, parent))?.isDirectory() === false);

export function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

export const remove = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });

/** Readers see the old bytes or the new, whenever the writer dies. */
export function writeWhole(path: string, data: string | Uint8Array): void {
  const draft = `${path}.${crypto.randomUUID()}`;
  writeFileSync(draft, data, OWNER_ONLY);
  renameSync(draft, path);
}

/** Gives a file a second name, which keeps its bytes alive. `false` when there is no such file. */
export function share(from: string, to: string): boolean {
  try {
    linkSync(from, to);
  } catch (error) {
    if (isMissing(error)) return false;
    // Some file systems have no hard links.
    if (codeOf(error) !== "EEXIST") copyFileSync(from, to);
  }
  return true;
}
