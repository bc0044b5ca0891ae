import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { MusterError } from "../../../core/errors.ts";
import { hasRedactionMarker } from "../../../core/secrets.ts";
import type { Verdict } from "../../access/guard.ts";

const MAX_FILE_BYTES = 16 * 1024 * 1024;

export function allowedPath(verdict: Verdict): string {
  if (verdict.allowed) return verdict.path;
  throw new MusterError("refused", verdict.reason);
}

/** The bytes of a text file. A pipe or a device would never end, so only regular files are opened. */
export function readBytes(path: string): Buffer {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new MusterError("not-found", `${path} does not exist.`);
  if (!stats.isFile())
    throw new MusterError("invalid", `${path} is not a file. To list a folder, use search.`);
  if (stats.size > MAX_FILE_BYTES) throw new MusterError("invalid", `${path} is over 16 MB. Use a command.`);
  const bytes = fs.readFileSync(path);
  if (bytes.subarray(0, 8000).includes(0)) throw new MusterError("invalid", `${path} is not UTF-8 text.`);
  return bytes;
}

export const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

/** A file as the model sees it: with no byte order mark, and with `\n` at the end of each line. */
export const readText = (path: string): string => withLf(new TextDecoder().decode(readBytes(path)));

/** The record hides keys, so a file written from memory of an earlier turn would lose them. */
export function refuseRedacted(text: string): void {
  if (!hasRedactionMarker(text)) return;
  throw new MusterError(
    "invalid",
    "The text holds a redaction marker, which stands for a secret that was left out of the history. " +
      "Nothing was written. Read the file again, and edit only the lines around the secret.",
  );
}

/**
 * Replaces a file whole or not at all, with its mode and owner. That also parts it from any hard link,
 * through which a write could reach a file outside the workspace.
 */
export function replaceFile(path: string, content: string | Buffer): void {
  const before = fs.statSync(path, { throwIfNoEntry: false });
  if (before && !before.isFile()) throw new MusterError("invalid", `${path} is not a file.`);
  if (before) fs.accessSync(path, fs.constants.W_OK);
  else fs.mkdirSync(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.${randomUUID()}.tmp`);
  try {
    fs.writeFileSync(draft, content, { flag: "wx", mode: before?.mode });
    if (before && process.getuid?.() === 0) fs.chownSync(draft, before.uid, before.gid);
    if (before) fs.chmodSync(draft, before.mode);
    fs.renameSync(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
