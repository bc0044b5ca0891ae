import type { ChangeSet, FileSide } from "../core/changes.ts";
import { sha256 } from "./pack.ts";
import { exactPath, fromText, percentEncode } from "./paths.ts";

export const RECEIPT_FORMAT = "muster-receipt/1";

const side = (file: FileSide | null) => file && { sha256: file.sha256, size: file.size, type: file.type };
const patterns = (list: string[]) => list.map((pattern) => percentEncode(fromText(pattern)));

/** The receipt: canonical JSON in ASCII, with keys written here in sorted order. */
export function receiptOf({ files, gaps, scope }: Pick<ChangeSet, "files" | "gaps" | "scope">): string {
  return JSON.stringify({
    complete: gaps.length === 0,
    entries: files
      .filter((file) => !file.ignored)
      .map((file) => ({
        after: side(file.after),
        before: side(file.before),
        path: percentEncode(exactPath(file)),
      })),
    format: RECEIPT_FORMAT,
    scope: { include: patterns(scope.include), prune: patterns(scope.prune) },
  });
}

export const digestOf = (receipt: string): string => `sha256:${sha256(receipt)}`;
