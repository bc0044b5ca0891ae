import type { ChangeSummary, FileChange, FileChanged } from "../core/changes.ts";
import type {
  Access,
  Approver,
  Recorded,
  SessionEvent,
  TextDelta,
  TextReset,
  ThreadState,
  TurnEnded,
  TurnError,
  TurnStarted,
  TurnStatus,
  Waste,
} from "../core/events.ts";
import type { ContextMode, FoldProfile } from "../core/options.ts";
import type { Usage } from "../core/usage.ts";
import type { Outlook, Spending } from "../ledger/types.ts";
import type { Transfer } from "./transfer/types.ts";

/** Which session to open. With neither `session` nor `continue`, a new one is named after its first prompt. */
export interface ChatOptions {
  /** Start this session, or continue it if it exists in this checkout. */
  session?: string;
  /** Continue this session from anywhere. `true` is the one last used in this checkout. */
  continue?: string | true;
  /** The session's directory, or where that has moved to. */
  cwd?: string;
  /** Answers requests for approval. Without it, they are denied. */
  approve?: Approver;
}

/** What a session remembers. A `context` of `fresh` holds for one turn. */
export interface ChatSettings {
  runtime?: string;
  model?: string;
  access?: Access;
  context?: ContextMode;
  fold?: FoldProfile;
  /** The session's spending limit. `null` lifts it. */
  budgetUsd?: number | null;
}

export interface TurnOptions extends ChatSettings {
  /** Where the turn goes on, in order, when a usage limit stops it. */
  fallbacks?: string[];
  timeoutMs?: number;
  /** `false` fails with `busy` when another writer has the session. Default: wait. */
  wait?: boolean;
  signal?: AbortSignal;
}

/** The last event of every turn. */
export interface TurnResult extends TurnEnded {
  session: string;
  turn: number;
  /** The last reply. */
  text: string;
  /** `null` for a runtime that keeps no thread. */
  thread: ThreadState | null;
  usage: Usage;
  /** `null`, never 0, for a model with no price. */
  costUsd: number | null;
  /** The digest of the receipt for what the turn changed on disk. */
  receipt: string;
}

export type TurnEvent =
  | (TurnStarted & { session: string; turn: number })
  | Exclude<SessionEvent, TurnStarted | TurnEnded>
  | TextDelta
  | TextReset
  | FileChanged
  | TurnResult;

/** What a chat's next turn will run with. */
export interface ChatSetup extends Pick<SessionSummary, "runtime" | "model" | "access" | "cwd"> {
  /** `null` for a new session that its first prompt will name. */
  name: string | null;
}

/** An open session. Its runtime stays warm between turns, until it is idle, wanted elsewhere or closed. */
export interface Chat {
  /** `null` until a new session's first turn creates it. */
  readonly name: string | null;
  /**
   * Runs a turn. The stream throws a `MusterError` if the turn cannot start or cannot be recorded.
   * Otherwise it ends with one `turn.ended`. Leaving it early interrupts the turn.
   */
  turn(prompt: string, options?: TurnOptions): AsyncIterable<TurnEvent>;
  /** Remembers settings without running a turn, after waiting for any other writer. With none, it only reads. */
  configure(
    settings?: ChatSettings & Pick<TurnOptions, "wait" | "signal"> & { onWait?(text: string): void },
  ): Promise<ChatSetup>;
  close(): Promise<void>;
}

export interface SessionSummary extends Spending {
  name: string;
  runtime: string;
  /** The model chosen for that runtime. `null` leaves it to the runtime. */
  model: string | null;
  access: Access;
  cwd: string;
  turns: number;
  /** A turn is running now, in any process. */
  running: boolean;
  /** ISO 8601. */
  createdAt: string;
  lastUsedAt: string;
}

export interface TurnSummary {
  turn: number;
  status: TurnStatus | "running";
  /** ISO 8601. */
  at: string;
  origin?: TurnStarted["origin"];
  runtime: string;
  model: string | null;
  prompt: string;
  text: string;
  toolCalls: number;
  /** The ids of the memories that were recalled. */
  recalled: string[];
  usage: Usage;
  costUsd: number | null;
  /** The size of the turn's last request, or `null` if it made none. */
  contextTokens: number | null;
  waste: Waste | null;
  /** `null` for a turn that was not observed, or has yet to be closed. */
  changes: ChangeSummary | null;
  error?: TurnError;
}

export interface ThreadSummary {
  runtime: string;
  id: string;
  /** Opens it in the runtime itself, from the session's directory. `null` when its file is gone. */
  command: string | null;
}

export interface SessionDetail extends Omit<SessionSummary, "turns"> {
  roles: string[];
  /** `false` when the caller's stated roles lack one of the session's. */
  held: boolean;
  /** The `seq` of the record's last event. */
  lastSeq: number;
  context: ContextMode;
  fold: FoldProfile;
  budgetUsd: number | null;
  turnCount: number;
  /** The threads that this machine would resume. */
  threads: ThreadSummary[];
  /** What resuming the current runtime's thread would cost, where there is one. */
  outlook: Outlook | null;
  turns: TurnSummary[];
}

/** Where a session stands, for someone who comes back to it. */
export interface Briefing {
  /** The last turn that asked something. */
  last: TurnSummary | null;
  /** That turn's file changes have just been taken back. */
  undone: boolean;
  /** What has changed in the session's directory since, with the first twenty files. */
  drift: {
    count: number;
    files: FileChange[];
    /** The notice in which the next turn will report these, unless more changes by then. */
    notice: string | null;
  };
  spent: Spending;
  outlook: Outlook | null;
}

/** A page of a session's turns, counted back from `last`. Default: the latest ten. */
export interface TurnRange {
  last?: number;
  count?: number;
}

export interface SessionFilter {
  /** Only the sessions of this checkout. */
  here?: boolean;
  /** Only those whose name contains this, in any case. */
  named?: string;
  /** Leaves out the sessions that have a role which the caller's stated roles lack, as a search does. */
  held?: boolean;
  limit?: number;
  /** With `limit`, how many to pass over first. */
  offset?: number;
}

export interface Sessions extends Transfer {
  /** Newest use first. */
  list(filter?: SessionFilter): Promise<SessionSummary[]>;
  show(name: string, range?: TurnRange): Promise<SessionDetail>;
  briefing(name: string): Promise<Briefing>;
  /** The record itself, for a page of turns. `after` leaves out the events up to that `seq`. */
  events(name: string, range?: TurnRange & { after?: number }): Promise<Recorded[]>;
  rename(from: string, to: string): Promise<void>;
  /** Copies the turns up to `turn` into a new session with the same lanes. The spend is not copied. */
  fork(from: string, to: string, options?: { turn?: number }): Promise<void>;
  /** Erases a session. It waits for a running turn, unless `wait` is `false`. */
  delete(name: string, options?: { wait?: boolean }): Promise<void>;
}
