import type { LineCounts } from "../core/changes.ts";
import type { Contents } from "./pack.ts";
import { toText } from "./paths.ts";
import { MAX_KEPT_BYTES, MIB } from "./read-file.ts";
import { isWithheld } from "./secret-paths.ts";
import { type Change, named } from "./snapshot.ts";
import type { FileDiff } from "./types.ts";

const NOTHING = Buffer.alloc(0);
const NEWLINE = 0x0a;
const MAX_SHOWN_BYTES = 4 * MIB;

export interface Sides {
  before: Buffer;
  after: Buffer;
}

/** Git's own test: a NUL near the start. */
export const isBinary = ({ before, after }: Sides): boolean =>
  [before, after].some((bytes) => bytes.subarray(0, 8000).includes(0));

/** The bytes of a change, empty for a side that does not exist, or why they may not be had. The only way to show contents. */
export function sidesOf(
  change: Change,
  contents: Contents,
  maxBytes = MAX_KEPT_BYTES,
): Sides | "secret" | "too-large" | "not-kept" {
  if (isWithheld(change)) return "secret";
  if (Math.max(change.before?.size ?? 0, change.after?.size ?? 0) > maxBytes) return "too-large";
  const before = change.before ? contents(change.before) : NOTHING;
  const after = change.after ? contents(change.after) : NOTHING;
  return before && after ? { before, after } : "not-kept";
}

function textOf(change: Change, contents: Contents): Sides | NonNullable<FileDiff["omitted"]> {
  const sides = sidesOf(change, contents, MAX_SHOWN_BYTES);
  return typeof sides !== "string" && isBinary(sides) ? "binary" : sides;
}

export async function diffOf(change: Change, contents: Contents): Promise<FileDiff> {
  const sides = textOf(change, contents);
  if (typeof sides === "string") return { ...named(change), text: "", lines: null, omitted: sides };
  const { hunksOf } = await import("./hunks.ts");
  const { text, lines } = hunksOf(sides.before, sides.after);
  return { ...named(change), text: toText(text), lines };
}

function linesIn(bytes: Buffer): number {
  let lines = bytes.length > 0 ? 1 : 0;
  for (let at = 0; at < bytes.length - 1; at++) if (bytes[at] === NEWLINE) lines++;
  return lines;
}

export async function lineCountsOf(change: Change, contents: Contents): Promise<LineCounts | null> {
  if (change.before && change.after) return (await diffOf(change, contents)).lines;
  const sides = textOf(change, contents);
  return typeof sides === "string" ? null : { added: linesIn(sides.after), removed: linesIn(sides.before) };
}
