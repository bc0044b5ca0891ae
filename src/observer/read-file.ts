import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, openSync, readlinkSync, readSync } from "node:fs";
import { MusterError } from "../core/errors.ts";
import { isFileOrLink, statsAt, unlessMissing } from "./disk.ts";
import type { Pace } from "./pace.ts";
import { sha256 } from "./pack.ts";
import { type FileState, hasStamp, type Stamp, stampOf, typeOf } from "./snapshot.ts";

export const MIB = 1024 * 1024;
/** Larger files are hashed as a stream, and no copy of them is kept. */
export const MAX_KEPT_BYTES = 32 * MIB;
const ATTEMPTS = 3;
// The path may have become a link or a FIFO since it was looked at.
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export interface Reading {
  state: FileState;
  /** `null` for a file too large to keep. */
  bytes: Buffer | null;
}

export const stateOf = ({ ctime, mtime, size, ino, mode }: Stamp, sha256: string): FileState => ({
  ctime,
  mtime,
  size,
  ino,
  mode,
  sha256,
  pack: "",
  offset: 0,
});

function stampAt(path: string | Buffer): Stamp | null {
  const stats = statsAt(path);
  return stats && isFileOrLink(stats) ? stampOf(stats) : null;
}

/** Reads a file, or the target's name of a link. `null` when neither is there; throws when it cannot be read. */
export async function readFile(
  path: string | Buffer,
  pace: Pace,
  seen = stampAt(path),
): Promise<Reading | null> {
  for (let attempt = 1, stamp = seen; stamp; attempt++, stamp = stampAt(path)) {
    if (attempt > ATTEMPTS) throw new MusterError("failed", "it kept changing while it was read");
    const reading = typeOf(stamp) === "link" ? readLink(path, stamp) : await readSteady(path, stamp, pace);
    if (reading) return reading;
  }
  return null;
}

function readLink(path: string | Buffer, stamp: Stamp): Reading | null {
  const bytes = unlessMissing(() => readlinkSync(path, "buffer"));
  return bytes && { state: { ...stateOf(stamp, sha256(bytes)), size: bytes.length }, bytes };
}

/** `null` when the file is no longer as `stamp` describes it. */
async function readSteady(path: string | Buffer, stamp: Stamp, pace: Pace): Promise<Reading | null> {
  const file = unlessMissing(() => openSync(path, FLAGS));
  if (file === null) return null;
  try {
    const bytes = stamp.size > MAX_KEPT_BYTES ? null : readWhole(file, stamp.size);
    const state = stateOf(stamp, bytes ? sha256(bytes) : await hashStream(file, stamp.size, pace));
    return hasStamp(state, fstatSync(file)) ? { state, bytes } : null;
  } finally {
    closeSync(file);
  }
}

function readWhole(file: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  let filled = 0;
  for (let read = size; read > 0 && filled < size; filled += read)
    read = readSync(file, bytes, filled, size - filled, null);
  return bytes.subarray(0, filled);
}

async function hashStream(file: number, size: number, pace: Pace): Promise<string> {
  const digest = createHash("sha256");
  const chunk = Buffer.allocUnsafe(MIB);
  for (let done = 0, read = size; read > 0 && done < size; done += read) {
    read = readSync(file, chunk);
    digest.update(chunk.subarray(0, read));
    if (pace.due) await pace.rest();
  }
  return digest.digest("hex");
}
