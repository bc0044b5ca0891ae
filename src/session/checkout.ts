import { existsSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { MusterError } from "../core/errors.ts";
import { repositoryAround } from "../core/repository.ts";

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
  return { cwd, checkout: repositoryAround(cwd)?.top ?? cwd };
}
