import { existsSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { join } from "node:path";

const NAMES = [".agents", ".aws", ".codex", ".git"];

/**
 * While a command runs, Codex's sandbox mounts over these folders, making any that are missing. They stay for
 * good if the command is stopped. Call this before Codex starts, and its result after it has stopped one.
 */
export function placeholderSweeper(cwd: string): () => Promise<unknown> {
  const missing = NAMES.map((name) => join(cwd, name)).filter((path) => !existsSync(path));
  return () => Promise.allSettled(missing.splice(0).map((path) => rmdir(path)));
}
