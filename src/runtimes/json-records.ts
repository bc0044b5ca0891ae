import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import { type Line, MAX_LINE_BYTES, splitLines } from "../core/lines.ts";
import { type JsonObject, parseObject } from "./json.ts";

/** What a line held, and the offset at which that line starts. */
export type Found = { offset: number } & (
  | { record: JsonObject; damage?: undefined }
  | { record?: undefined; damage: "corrupt" | "oversized" | "torn" }
);

export interface ReadOptions {
  /** The offset of the line to start at. */
  from?: number;
  /** Given a line's first bytes, one character each, says whether to pass it over unparsed. */
  skips?: ((head: string, offset: number) => boolean) | undefined;
}

const HEAD_BYTES = 256;
const FIRST_READ_BYTES = 48 * 1024;
const LARGEST_READ_BYTES = 1024 * 1024;

/** Such a file is read as its contents, and offsets count in those. */
export const isCompressed = (path: string): boolean => path.endsWith(".zst");

/**
 * Streams a JSON Lines file that another program may be writing, a megabyte or one line at a time. `end` is
 * where to go on. It stays before a torn last line, which is so read whole once its writer has finished.
 */
export async function* readRecords(
  path: string,
  { from = 0, skips }: ReadOptions = {},
): AsyncGenerator<{ found: Found[]; end: number }> {
  for await (const lines of await linesOf(path, from)) {
    const found: Found[] = [];
    let end = from;
    for (const line of lines) {
      const inLine = parseLine(line, line.terminated ? skips : undefined);
      const torn = !line.terminated && inLine.at(-1)?.damage;
      if (torn) found.push({ offset: line.start, damage: torn === "oversized" ? torn : "torn" });
      else for (const each of inLine) found.push(each);
      end = torn ? line.start : line.end;
    }
    yield { found, end };
  }
}

/** The file's intact records, one by one. Leaving the loop early leaves the rest unread, and unparsed. */
export async function* eachRecord(
  path: string,
  { from = 0, skips }: ReadOptions = {},
): AsyncGenerator<JsonObject> {
  for await (const lines of await linesOf(path, from))
    for (const line of lines) for (const { record } of parseLine(line, skips)) if (record) yield record;
}

async function linesOf(path: string, from: number): Promise<AsyncIterable<Line[]>> {
  const read = isCompressed(path) ? (await import("./zstd.ts")).decompressed : chunksOf;
  return splitLines(read(path, from), { offset: from });
}

export function describeDamage({ damage, offset }: Found): string {
  if (damage === "torn") return `the last line, at byte ${offset}, is cut off`;
  if (damage === "oversized") return `the record at byte ${offset} is over ${MAX_LINE_BYTES / 2 ** 20} MiB`;
  return `the line at byte ${offset} is corrupt`;
}

/**
 * Reads start small, for callers that want only the top of a file. They block, since a trip through the thread
 * pool costs more than a small read, so the event loop gets a turn before each.
 */
async function* chunksOf(path: string, from: number): AsyncGenerator<Buffer> {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    let wanted = FIRST_READ_BYTES;
    for (let position = from; position < size; wanted = Math.min(wanted * 4, LARGEST_READ_BYTES)) {
      const buffer = Buffer.allocUnsafe(Math.min(wanted, size - position));
      await breathe();
      const bytesRead = readSync(file, buffer, 0, buffer.length, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    closeSync(file);
  }
}

function parseLine({ bytes, start: offset }: Line, skips: ReadOptions["skips"]): Found[] {
  if (!bytes) return [{ offset, damage: "oversized" }];
  if (!bytes.includes(0)) {
    return skips?.(bytes.toString("latin1", 0, HEAD_BYTES), offset)
      ? []
      : parseText(bytes.toString(), offset);
  }
  // A crash can leave a run of NUL bytes where data never reached the disk, with good records on either side.
  const pieces = bytes.toString().split(/\0+/);
  const records = pieces.flatMap((piece) => parseText(piece, offset)).filter(({ record }) => record);
  return [{ offset, damage: "corrupt" }, ...records];
}

function parseText(text: string, offset: number): Found[] {
  // Trimming also drops a byte order mark and a carriage return.
  const json = text.trim();
  if (json === "") return [];
  const record = parseObject(json);
  return [record ? { offset, record } : { offset, damage: "corrupt" }];
}
