import { existsSync, lstatSync, rmdirSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ConnectOptions } from "../contract.ts";

const PROTECTED_FOLDERS = [".agents", ".aws", ".codex", ".git"];

/**
 * While a command runs, Codex's sandbox makes a mount point for each missing path that it guards in a writable
 * folder. These stay for good if the command is stopped. Call this before Codex starts, and its result after
 * Codex has been stopped.
 */
export function placeholderSweeper({ cwd, hidden }: ConnectOptions): () => void {
  const missing = PROTECTED_FOLDERS.map((name) => join(cwd, name)).filter((path) => !existsSync(path));
  // These may be left from a Muster that was killed.
  removeEach(hidden, removeStandIn);
  return () => {
    removeEach(missing.splice(0), rmdirSync);
    removeEach(hidden, removeStandIn);
  };
}

/** Removes the mount points that a Muster left when it was killed: those made after `since`, and still empty. */
export function sweepPlaceholders(cwd: string, since: number): void {
  removeEach(
    PROTECTED_FOLDERS.map((name) => join(cwd, name)),
    (path) => lstatSync(path).birthtimeMs >= since && rmdirSync(path),
  );
}

/** An empty, read-only file at a hidden path or above it, which would keep a runtime from saving its threads. */
function removeStandIn(path: string): void {
  let nearest = path;
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  const stats = lstatSync(nearest);
  if (stats.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0) unlinkSync(nearest);
}

function removeEach(paths: string[], remove: (path: string) => void): void {
  for (const path of paths) {
    try {
      remove(path);
    } catch {
      // It is not there, or has since been put to use.
    }
  }
}
