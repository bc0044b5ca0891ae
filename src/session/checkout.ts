import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { MusterError } from "../core/errors.ts";

export const isDirectory = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** Where a session runs. `checkout` is the root of the git worktree, or outside git the directory itself. */
export interface Place {
  cwd: string;
  checkout: string;
}

export function placeOf(from: string, directory = "."): Place {
  const path = resolve(from, directory);
  if (!isDirectory(path)) throw new MusterError("invalid", `${path} is not a directory.`);
  const cwd = realpathSync.native(path);
  for (let root = cwd; ; root = dirname(root)) {
    if (existsSync(join(root, ".git"))) return { cwd, checkout: root };
    if (root === dirname(root)) return { cwd, checkout: cwd };
  }
}
