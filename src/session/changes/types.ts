import type { ChangedFile, ChangeKind, ChangeSet, FileChange } from "../../core/changes.ts";
import type { Conflict, FileDiff, Patch } from "../../observer/types.ts";

export type { Conflict, FileDiff, Patch, Verdict } from "../../observer/types.ts";

export interface WhichTurn {
  /** Default: the session's last turn. */
  turn?: number;
}

export interface TurnChanges extends ChangeSet {
  session: string;
  turn: number;
}

export interface UndoPlan {
  session: string;
  /** The turn to take back, and what it changed. */
  turn: number;
  files: ChangedFile[];
  /** With any of these, the undo is refused. */
  conflicts: Conflict[];
  /** Reasons to look at `files` first. With any of these, the undo needs consent. */
  cautions: string[];
  warnings: string[];
}

export interface UndoOptions extends WhichTurn {
  /** Asked when the plan has cautions. Without it, such an undo is refused. */
  confirm?(plan: UndoPlan): Promise<boolean>;
  /** `false` fails with `busy` when another writer has the session. Default: wait. */
  wait?: boolean;
  onWait?(text: string): void;
}

/** The undo as a turn of its own. `undoes` is the turn that it took back. */
export interface UndoResult extends TurnChanges {
  warnings: string[];
}

export interface FileHistoryEntry {
  session: string;
  turn: number;
  /** Relative to that session's directory. */
  path: string;
  change: ChangeKind;
  /** ISO 8601. */
  at: string;
  /** The request that the turn answered. Empty for an undo. */
  prompt: string;
}

/**
 * What turns changed on disk. Lists and receipts come from the record and stay for good. Diffs, patches and
 * undo need the copies that only the turn's own machine keeps, until they are evicted.
 */
export interface FileChanges {
  /** Closes a killed turn first. Fails with `busy` for a running turn, and `not-found` for one never observed. */
  list(name: string, options?: WhichTurn): Promise<TurnChanges>;
  /** The session's latest turn that changed a file, if any did. */
  lastChangingTurn(name: string): Promise<number | undefined>;
  /** The receipt's exact text, whose SHA-256 is its digest. */
  receipt(name: string, options?: WhichTurn): Promise<string>;
  patch(name: string, options?: WhichTurn): Promise<Patch>;
  /** Diffs for reading, with keys redacted. Of a running turn, they show the changes so far. `limit`: 100. */
  diffs(name: string, options?: WhichTurn & { paths?: string[]; limit?: number }): Promise<FileDiff[]>;
  /** What has changed in the session's directory since its last turn here. */
  drift(name: string): Promise<FileChange[]>;
  /** What `undo` would do and what stands against it. Changes no file. */
  planUndo(name: string, options?: WhichTurn): Promise<UndoPlan>;
  /** Takes back one turn's changes, all or none. A conflict fails with `refused`. */
  undo(name: string, options?: UndoOptions): Promise<UndoResult>;
  /** The caller's turns that changed the file at `path`, newest first. `limit`: 20. */
  history(path: string, options?: { session?: string; limit?: number }): Promise<FileHistoryEntry[]>;
}
