import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const MAX_LINKS = 40;

/** Where a write to the absolute `path` would land. It need not exist, and a dangling link is followed. */
export function realPath(path: string, linksLeft = MAX_LINKS): string {
  try {
    return realpathSync.native(path);
  } catch {
    const folder = realPath(dirname(path), linksLeft);
    const entry = join(folder, basename(path));
    const target = linkTarget(entry);
    if (target === null) return entry;
    if (linksLeft === 0) throw new RangeError(`${path} is a loop of links.`);
    return realPath(resolve(folder, target), linksLeft - 1);
  }
}

function linkTarget(path: string): string | null {
  try {
    return readlinkSync(path);
  } catch {
    return null;
  }
}

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);

/** `folder` and each one above it, the nearest first. */
export const upFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];
