import { statSync } from "node:fs";
import * as z from "zod/mini";
import type { FileSide } from "../core/changes.ts";
import { MusterError, messageOf } from "../core/errors.ts";
import { validate } from "../core/validate.ts";
import { unlessMissing } from "./disk.ts";
import { Pace } from "./pace.ts";
import { type BytePath, percentDecode, show } from "./paths.ts";
import { digestOf, RECEIPT_FORMAT } from "./receipt.ts";
import { type FileState, typeOf } from "./snapshot.ts";
import type { Verdict } from "./types.ts";
import { stateNow } from "./undo-check.ts";
import { reasonOf } from "./walk.ts";

const side = z.nullable(
  z.strictObject({
    sha256: z.optional(z.string().check(z.regex(/^[0-9a-f]{64}$/))),
    size: z.optional(z.int().check(z.nonnegative())),
    type: z.enum(["file", "executable", "link"]),
  }),
);

const staysInside = (encoded: string) =>
  /^[\w.~/%-]+$/.test(encoded) &&
  !/\0|(?:^|[/\\])\.{0,2}(?:[/\\]|$)/.test(
    percentDecode(encoded).replaceAll("\\", process.platform === "win32" ? "/" : "_"),
  );

// The keys are in canonical order, so writing a checked receipt out again gives its exact bytes.
const receiptSchema = z.strictObject({
  complete: z.boolean(),
  entries: z.array(
    z.strictObject({
      after: side,
      before: side,
      path: z.string().check(z.refine(staysInside, "not a percent-encoded path inside the directory")),
    }),
  ),
  format: z.literal(RECEIPT_FORMAT),
  scope: z.strictObject({ include: z.array(z.string()), prune: z.array(z.string()) }),
});

function parse(text: string) {
  try {
    return validate(receiptSchema, JSON.parse(text), "This is not a Muster receipt");
  } catch (error) {
    if (error instanceof MusterError) throw error;
    const cause = `This is not a Muster receipt: ${messageOf(error)}`;
    throw new MusterError("invalid", cause, "Save one with `muster receipt NAME > receipt.json`.");
  }
}

function matches(expected: FileSide | null, found: FileState | null): boolean {
  if (!expected || !found) return !expected && !found;
  const { sha256 = found.sha256, size = found.size, type } = expected;
  return sha256 === found.sha256 && size === found.size && type === typeOf(found);
}

async function stateAt(directory: string, path: BytePath, pace: Pace): Promise<FileState | null> {
  try {
    return await stateNow(directory, path, pace);
  } catch (error) {
    throw new MusterError("failed", `Cannot read ${show(path).path}: ${reasonOf(error)}.`);
  }
}

/** Says whether the receipt's paths in `directory` are as they were after its turn, before it, or neither. */
export async function verifyReceipt(text: string, directory: string): Promise<Verdict> {
  const receipt = parse(text);
  if (!unlessMissing(() => statSync(directory))?.isDirectory())
    throw new MusterError("invalid", `There is no directory ${directory}.`);
  const pace = new Pace();
  const files: Verdict["files"] = [];
  for (const { path: encoded, before, after } of receipt.entries) {
    const path = percentDecode(encoded);
    const found = await stateAt(directory, path, pace);
    const [isAfter, isBefore] = [matches(after, found), matches(before, found)];
    files.push({
      ...show(path),
      state: isAfter ? (isBefore ? "either" : "after") : isBefore ? "before" : "neither",
    });
  }
  const all = (state: string) => files.every((file) => file.state === state || file.state === "either");
  return {
    state: all("after") ? "after" : all("before") ? "before" : "neither",
    receipt: digestOf(JSON.stringify(receipt)),
    complete: receipt.complete,
    files,
  };
}
