export type ChangeKind = "added" | "modified" | "deleted";

export interface FileChange {
  /** Relative to the session's directory, with `/` between its parts. */
  path: string;
  /** The name is not UTF-8, so `path` is percent-encoded. */
  encoded?: true;
  change: ChangeKind;
}

/** One side of a change. A secret-looking or ignored file shows its type alone. */
export interface FileSide {
  sha256?: string;
  size?: number;
  type: "file" | "executable" | "link";
}

export interface LineCounts {
  added: number;
  removed: number;
}

export interface ChangedFile extends FileChange {
  before: FileSide | null;
  after: FileSide | null;
  /** `null` where there is no text to count, or it is withheld. */
  lines: LineCounts | null;
  /** A `.gitignore` rule covers it, so it is no part of the receipt. */
  ignored?: true;
  /** Its name suggests a secret, so its contents are never shown. */
  withheld?: true;
}

/** The user's own patterns for what to observe, on top of the `.gitignore` rules. */
export interface ScopePolicy {
  include: string[];
  prune: string[];
}

/** What a turn changed on disk, but for the list of files. */
export interface ChangeSummary {
  /** `sha256:` and the digest of the receipt's bytes. */
  receipt: string;
  /** Why changes may be missing. The receipt is complete when there is no such reason. */
  gaps: string[];
  scope: ScopePolicy;
  /** The first hundred directories that were left out. */
  pruned: string[];
  /** The commit that was checked out when the turn began. */
  head: string | null;
  /** How many files changed. */
  count: number;
  lines: LineCounts;
  /** The turn was killed and its end was seen later, so later edits are included. */
  closedLate?: true;
  /** Another session ran in the same directory meanwhile, so its edits are included. */
  overlapped?: true;
  /** The turn that this one took back. */
  undoes?: number;
}

export interface ChangeSet extends ChangeSummary {
  /** In the order of their paths' bytes. */
  files: ChangedFile[];
}

/** A turn's change set with its first files. The rest come just before it, as `changes.more`. */
export interface Changes extends ChangeSet {
  type: "changes";
}

/** A further page of a turn's changed files, so that no event grows with the size of the turn. */
export interface MoreChanges {
  type: "changes.more";
  files: ChangedFile[];
}

/** A file seen to change while the turn runs. Shown, never stored, and no input to the receipt. */
export interface FileChanged extends FileChange {
  type: "file.changed";
}
