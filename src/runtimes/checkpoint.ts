import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { open, stat } from "node:fs/promises";
import { codeOf } from "../core/errors.ts";
import { describeDamage, readRecords } from "./json-records.ts";

const TAIL_BYTES = 4096;

/** Proof of how a thread's file stands, for `damageSince`. `undefined` when the file cannot be read. */
export async function checkpointOf(path: string): Promise<string | undefined> {
  try {
    const { size, ctimeMs } = await stat(path);
    return `${size}:${ctimeMs}:${await digestBefore(path, size)}`;
  } catch {
    return undefined;
  }
}

/** Whether nothing has written to the file since the checkpoint. */
export function isUntouched(path: string, checkpoint: string | null): boolean {
  const now = statSync(path, { throwIfNoEntry: false });
  return now !== undefined && checkpoint?.startsWith(`${now.size}:${now.ctimeMs}:`) === true;
}

/**
 * Why a thread's file can no longer be trusted, or `null` when it is whole. The runtimes resume a damaged file
 * without a word, and with part of the history missing. A file may grow: turns are taken outside Muster too.
 * Any read error but a missing file is thrown, since the thread may well be intact.
 */
export async function damageSince(path: string, checkpoint: string | null): Promise<string | null> {
  if (isUntouched(path, checkpoint)) return null;
  // Not `throwIfNoEntry`, which on newer Nodes passes over other errors too.
  const now = await stat(path).catch((error) => (codeOf(error) === "ENOENT" ? null : Promise.reject(error)));
  if (!now) return "its file is missing";
  if (now.size === 0) return "its file is empty";

  if (checkpoint !== null) {
    const [size, , digest] = checkpoint.split(":");
    if (now.size < Number(size)) return "its file has been cut short";
    if ((await digestBefore(path, Number(size))) !== digest) return "its file has been rewritten";
  }
  for await (const { found } of readRecords(path)) {
    // A torn last line is what a killed runtime leaves, and costs only the step that it was writing.
    const corrupt = found.find(({ damage }) => damage === "corrupt");
    if (corrupt) return `in its file, ${describeDamage(corrupt)}`;
  }
  return null;
}

async function digestBefore(path: string, end: number): Promise<string> {
  const buffer = Buffer.alloc(Math.min(end, TAIL_BYTES));
  const file = await open(path);
  try {
    await file.read({ buffer, position: end - buffer.length });
  } finally {
    await file.close();
  }
  return createHash("sha256").update(buffer).digest("base64url").slice(0, 16);
}
