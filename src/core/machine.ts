import { randomUUID } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "./errors.ts";

/** Names this home in a store that others may share. Threads, paths and snapshots belong to one machine. */
export function machineId(home: string): string {
  const path = join(home, "machine-id");
  if (!existsSync(path)) createOnce(path, randomUUID());
  return readFileSync(path, "utf8").trim();
}

/** A link appears whole or not at all, so processes that race here agree on one id. */
function createOnce(path: string, id: string): void {
  const draft = `${path}.${id}`;
  try {
    writeFileSync(draft, id, { mode: 0o600 });
    linkSync(draft, path);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
