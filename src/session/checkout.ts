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
    if (isCheckout(root)) return { cwd, checkout: root };
    if (root === dirname(root)) return { cwd, checkout: cwd };
  }
}

/** An empty `.git` folder is no repository: a sandbox puts one in a subfolder while a command runs there. */
function isCheckout(folder: string): boolean {
  const git = join(folder, ".git");
  return existsSync(isDirectory(git) ? join(git, "HEAD") : git);
}
