import { randomUUID } from "node:crypto";
import {
  closeSync,
  createReadStream,
  createWriteStream,
  mkdirSync,
  openSync,
  readSync,
  writeFileSync,
} from "node:fs";
import { rename } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { realPath } from "../../core/paths.ts";
import { damageSince, isUntouched } from "../checkpoint.ts";
import type { ConnectOptions, RuntimeHost } from "../contract.ts";
import { type JsonObject, objectOf, parseObject, stringOf } from "../json.ts";
import { readRecords } from "../json-records.ts";
import { findThread, ownPath } from "./folders.ts";
import { ORIGIN } from "./protocol.ts";

const MAX_HEADER_BYTES = 16 * 1024;

export interface ThreadFile {
  id: string;
  path: string;
  /** The model that the thread last ran on. */
  model?: PiModel | undefined;
}

interface PiModel {
  provider: string;
  id: string;
}

/** Writing the first line fixes the thread's id and directory, and makes the file owner-only. */
export function createThread(host: RuntimeHost, cwd: string): ThreadFile {
  const id = randomUUID();
  const path = ownPath(host, id);
  writeHeader(path, { type: "session", version: 3, id, timestamp: new Date().toISOString(), cwd });
  return { id, path };
}

/** The thread's file, fit to resume in `cwd`, or why it is gone. Pi would take a bad file for an empty thread. */
export async function reopenThread(
  host: RuntimeHost,
  { id, checkpoint }: NonNullable<ConnectOptions["resume"]>,
  cwd: string,
): Promise<ThreadFile | { gone: string }> {
  const path = findThread(host, id);
  if (!path) return { gone: "its file is missing" };
  const damage = isUntouched(path, checkpoint) ? null : await damageSince(path, checkpoint);
  if (damage) return { gone: damage };
  const { header, bytes, alone } = readHeader(path);
  if (header?.id !== id) return { gone: "its file does not start with its id" };
  if (alone) return { gone: "its file holds no messages" };
  const model = await lastModelIn(path);
  if (realPath(stringOf(header.cwd) ?? "/") === realPath(cwd)) return { id, path, model };

  // Pi works in the directory that the header names. A file of the user's is left as it is.
  const moved = ownPath(host, id);
  const draft = `${moved}.new`;
  writeHeader(draft, { ...header, cwd });
  await pipeline(createReadStream(path, { start: bytes }), createWriteStream(draft, { flags: "a" }));
  await rename(draft, moved);
  return { id, path: moved, model };
}

async function lastModelIn(path: string): Promise<PiModel | undefined> {
  let last: PiModel | undefined;
  const skips = (head: string) => !/"type":"model_change"|"role":"assistant"/.test(head);
  for await (const { found } of readRecords(path, { skips })) {
    for (const { record } of found) {
      const { provider, model, modelId: id = model, [ORIGIN]: origin } = objectOf(record?.message ?? record);
      if (typeof provider === "string" && typeof id === "string" && !origin) last = { provider, id };
    }
  }
  return last;
}

/** The first line, where it is a thread's header; how long it is; and whether it is the only one. */
export function readHeader(path: string): { header: JsonObject | null; bytes: number; alone: boolean } {
  const buffer = Buffer.alloc(MAX_HEADER_BYTES);
  const file = openSync(path, "r");
  try {
    const length = readSync(file, buffer);
    const bytes = buffer.indexOf("\n") + 1 || length;
    const record = parseObject(buffer.toString("utf8", 0, bytes).trim());
    return { header: record?.type === "session" ? record : null, bytes, alone: bytes === length };
  } finally {
    closeSync(file);
  }
}

function writeHeader(path: string, header: JsonObject): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, `${JSON.stringify(header)}\n`, { mode: 0o600 });
}
