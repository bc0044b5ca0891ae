import { existsSync } from "node:fs";
import { upFrom } from "../../core/paths.ts";
import { placeholderSweeper, removePlaceholder } from "../access/placeholders.ts";
import type { ConnectOptions } from "../contract.ts";

/**
 * While a command runs, Codex's sandbox makes a mount point for each missing path that it guards in a writable
 * folder. These stay for good if the command is stopped. Call this before Codex starts, and its result after
 * Codex has been stopped.
 */
export function codexSweeper({ cwd, hidden }: ConnectOptions): () => void {
  const sweep = placeholderSweeper(cwd);
  // One at a hidden path or above it would keep a runtime from saving its threads.
  const clearHidden = () => {
    for (const path of hidden) removePlaceholder(upFrom(path).find(existsSync) ?? path);
  };
  // These may be left from a Muster that was killed.
  clearHidden();
  return () => {
    sweep();
    clearHidden();
  };
}
