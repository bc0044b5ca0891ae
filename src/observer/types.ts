import type { FileChange, LineCounts } from "../core/changes.ts";

export interface Verdict {
  state: "after" | "before" | "neither";
  /** The digest of the receipt's canonical bytes. */
  receipt: string;
  complete: boolean;
  /** `either` is a secret-looking file, whose entry has no hash to tell the two states apart. */
  files: (Omit<FileChange, "change"> & { state: Verdict["state"] | "either" })[];
}

/** One file's change, for reading. */
export interface FileDiff extends FileChange {
  /** Unified hunks, each starting with `@@`. Empty when only the file's type changed, or with `omitted`. */
  text: string;
  lines: LineCounts | null;
  omitted?: "binary" | "secret" | "too-large" | "not-kept";
}

export interface Patch {
  /** In git's format. Bytes, as a file need not be UTF-8. */
  bytes: Uint8Array;
  omitted: { path: string; reason: "secret" | "ignored" | "too-large" | "not-kept" }[];
  /** The files whose part of the patch seems to hold a key. Redacted, it would no longer apply. */
  withKeys: string[];
}

export interface Conflict {
  path: string;
  reason: string;
}
