import type { Changes, MoreChanges } from "./changes.ts";
import type { Usage } from "./usage.ts";

export const ACCESS_LEVELS = ["read-only", "workspace-write", "full"] as const;
export type Access = (typeof ACCESS_LEVELS)[number];

export type TurnStatus = "completed" | "failed" | "interrupted";

/** Why a runtime could not finish a turn. */
export interface Failure {
  /**
   * - `gone`: the thread is missing or unusable, and a fresh one would work.
   * - `busy`: another process holds the thread.
   * - `limit`: a usage, rate or credit limit.
   * - `auth`: not signed in, or the key was refused.
   * - `unavailable`: the runtime is missing, too old or cannot start.
   */
  kind: "gone" | "busy" | "limit" | "auth" | "unavailable" | "other";
  message: string;
  /** What the user can do about it. */
  hint?: string;
  /** When a limit lifts, in epoch milliseconds. */
  resetsAt?: number;
  /** The runtime was killed, so its thread may lack what it had acknowledged, or hold what it had not. */
  crashed?: true;
}

/** Why a turn did not complete: a runtime's failure, or Muster's own reason for stopping it. */
export interface TurnError extends Omit<Failure, "kind" | "crashed"> {
  kind: Failure["kind"] | "budget" | "timeout" | "killed";
}

export interface TurnStarted {
  type: "turn.started";
  runtime: string;
  /** Absent for a turn that Muster ran. `outside` was read from a runtime's transcript. */
  origin?: "outside" | "undo";
}

export interface Prompt {
  type: "prompt";
  text: string;
}

/** One finished message from the agent. A turn's last reply is its answer. */
export interface Reply {
  type: "reply";
  text: string;
}

export interface ToolCall {
  type: "tool.call";
  id: string;
  name: string;
  input: Record<string, unknown>;
}

export interface ToolResult {
  type: "tool.result";
  /** The id of the call that this answers. */
  id: string;
  output: string;
  isError: boolean;
  /** The access level or the user refused the call. */
  denied?: true;
}

/** What a runtime knows about one model request. */
export interface UsageReport {
  type: "usage";
  model: string;
  usage: Usage;
  /** The part of `usage.cacheWrite` that is cached for an hour, which has its own rate. */
  cacheWriteHour?: number;
  /** The provider's id for the response. A request seen twice, live or in a transcript, is counted once. */
  requestId?: string;
  /** Absent for a request of the main thread. A `remainder` is spend that belongs to no known request. */
  source?: "subagent" | "compaction" | "remainder";
  /** The provider did not report all of it, so the counts are a lower bound. */
  incomplete?: true;
}

/** A request as the ledger books it. `costUsd` is fixed when recorded, and `null` for an unpriced model. */
export interface Spend extends UsageReport {
  runtime: string;
  costUsd: number | null;
}

export interface ThreadState {
  id: string;
  state: "started" | "resumed" | "replaced";
  reason?: string;
}

export interface ThreadChange extends ThreadState {
  type: "thread";
  runtime: string;
}

/** The runtime replaced the thread's history with a summary of its own. */
export interface Compaction {
  type: "compaction";
}

/** Something that Muster told the user. */
export interface Notice {
  type: "notice";
  text: string;
}

/** Something that Muster tells the agent. It is part of the history that every thread gets. */
export interface Note {
  type: "note";
  text: string;
}

/** The memories that went to the runtime, by id, so that forgetting one rewrites no history. */
export interface Recall {
  type: "recall";
  memoryIds: string[];
}

/** Input that a fold would have saved. `avoidableUsd` is `null` for an unpriced model. */
export interface Waste {
  avoidableTokens: number;
  avoidableUsd: number | null;
  remedy: string;
}

export interface TurnEnded {
  type: "turn.ended";
  status: TurnStatus;
  runtime: string;
  model: string | null;
  error?: TurnError;
  waste?: Waste;
}

/** The conversation itself, in the same words whichever runtime produced it. */
export type Step = Reply | ToolCall | ToolResult;

/** Everything that a session's record holds. */
export type SessionEvent =
  | TurnStarted
  | Prompt
  | Step
  | Spend
  | ThreadChange
  | Compaction
  | Notice
  | Note
  | Recall
  | Changes
  | MoreChanges
  | TurnEnded;

/** An event with its place in the record. `seq` and `turn` count from 1; `at` is in epoch milliseconds. */
export type Recorded<Event extends SessionEvent = SessionEvent> = Event & {
  seq: number;
  turn: number;
  at: number;
};

/** Part of a reply as it is written. Shown, never stored. */
export interface TextDelta {
  type: "text.delta";
  text: string;
}

/** The reply in progress is being retried: drop the deltas shown since the last reply. */
export interface TextReset {
  type: "text.reset";
}

/** A step that the access level does not allow without a person's consent. */
export interface ApprovalRequest {
  tool: string;
  /** What would happen, such as the command line or the path to write. */
  action: string;
  reason?: string;
}

export type Approver = (request: ApprovalRequest) => Promise<boolean>;
