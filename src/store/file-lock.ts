import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { createPrivate, isBusy } from "./sqlite-driver.ts";

/**
 * Takes an exclusive lock on `path`, and returns the function that releases it, or `null` if it is held.
 * Node has no file locks, so this borrows SQLite's, which the system frees when their holder dies.
 */
export function tryFileLock(path: string): (() => void) | null {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  createPrivate(path);
  const file = new DatabaseSync(path);
  try {
    file.exec("pragma journal_mode = memory; begin exclusive");
    return () => file.close();
  } catch (error) {
    file.close();
    if (isBusy(error)) return null;
    throw error;
  }
}
