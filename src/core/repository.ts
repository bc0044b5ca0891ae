import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

export interface Repository {
  top: string;
  /** This worktree's own `HEAD` and index. */
  gitDir: string;
  /** The objects, refs and config that worktrees share. */
  commonDir: string;
}

/** Empty for anything but a plain file: reading a FIFO would wait for ever. */
const pointerIn = (path: string): string =>
  existsSync(path) && statSync(path).isFile() ? readFileSync(path, "utf8").trim() : "";

/** An empty `.git`, which a sandbox puts in a folder while a command runs, is no repository. */
export function repositoryAt(top: string): Repository | null {
  const gitDir = resolve(top, /^gitdir: (.+)/.exec(pointerIn(join(top, ".git")))?.[1] ?? ".git");
  if (!existsSync(join(gitDir, "HEAD"))) return null;
  return { top, gitDir, commonDir: resolve(gitDir, pointerIn(join(gitDir, "commondir"))) };
}

export function repositoryAround(folder: string): Repository | null {
  return repositoryAt(folder) ?? (dirname(folder) === folder ? null : repositoryAround(dirname(folder)));
}
