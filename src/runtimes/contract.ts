import type {
  Access,
  Approver,
  Compaction,
  Failure,
  Notice,
  Prompt,
  Step,
  TextDelta,
  TextReset,
  UsageReport,
} from "../core/events.ts";
import type { Message } from "../core/messages.ts";
import type { Settings } from "../core/settings.ts";
import type { Tool } from "../core/tools.ts";

/** A runtime only translates. It knows nothing of the store, memory, prices or receipts. */
export interface Runtime {
  readonly name: string;
  readonly can: Capabilities;
  /** Starts the runtime, which boots while the caller goes on. A failure to start is reported by `run`. */
  connect(options: ConnectOptions): Connection;
  /** Whether a turn could run. Calls no model and no network. */
  check(): Promise<Check[]>;
  /** The threads that the runtime keeps on disk, where it has any. */
  readonly transcripts?: Transcripts;
}

/** What a built-in runtime is made from. */
export interface RuntimeHost {
  settings: Settings;
  /** The environment for the runtime's process. It never holds the database's address. */
  env: Record<string, string | undefined>;
  /** Muster's home. A runtime that needs files of its own keeps them in `runtimes/NAME` there. */
  home: string;
}

/** The conformance suite holds each runtime to what it declares here. */
export interface Capabilities {
  /** Streams `text.delta` events. */
  deltas: boolean;
  /** Asks `approve` before a step beyond the access level. */
  approvals: boolean;
  /** Gives history to the model in its real roles, not as quoted text. */
  realRoles: boolean;
  /** Keeps a thread of its own. A runtime without one reads `conversation` before every request. */
  thread: boolean;
}

export interface Check {
  name: string;
  /** A `warning` leaves the runtime ready, with less than it could do. */
  status: "ok" | "warning" | "fail";
  detail: string;
  remedy?: string;
}

export interface ConnectOptions {
  cwd: string;
  access: Access;
  /** `null` leaves the choice to the runtime's own settings. */
  model: string | null;
  /** The thread to resume, with the checkpoint from the end of its last turn. `null` starts a new one. */
  resume: { id: string; checkpoint: string | null } | null;
  /** Muster's standing instructions, to add to the runtime's own. */
  instructions: string;
  tools: Tool[];
  /** Absolute paths, which need not exist, that the agent must not read or write short of `full` access. */
  hidden: string[];
  /** `null` when no one can answer: whatever needs approval is denied. */
  approve: Approver | null;
}

/** One thread, kept warm. It runs one turn at a time, and is closed after a turn that did not complete. */
export interface Connection {
  /**
   * Runs a turn. The stream never throws, and ends with exactly one `ended` event. Aborting `signal`
   * stops the turn and every command that it started. A failed resume ends as `gone`, and never starts a
   * new thread by itself.
   */
  run(request: TurnRequest): AsyncIterable<RuntimeEvent>;
  /**
   * Lets the thread go. When it resolves, no command is left, though a runtime that was idle may take a moment
   * to exit. Never rejects; safe to call twice.
   */
  close(): Promise<void>;
}

export interface TurnRequest {
  /** The user's words. They reach the model as text, last and unchanged. */
  prompt: string;
  /** What this thread has not seen, oldest first: past turns, then notes for this one. Often empty. */
  history: Message[];
  /**
   * For a runtime without a thread: everything to send now, folded to fit. It holds the history, the
   * prompt and every step that the stream has yielded so far.
   */
  conversation(): Message[];
  signal: AbortSignal;
}

export type RuntimeEvent =
  /** The thread's id, in every turn, the moment that it is known. */
  | { type: "thread"; id: string }
  /** The history and the prompt are now in the thread. Comes once, before any step. */
  | { type: "accepted"; model: string | null }
  | TextDelta
  | TextReset
  | Step
  | UsageReport
  | Compaction
  | Notice
  | Ended;

/** `checkpoint` is whatever the runtime needs at the next resume, such as proof that its file is whole. */
export type Ended = { type: "ended"; checkpoint?: string } & (
  | { status: "completed" | "interrupted" }
  | { status: "failed"; failure: Failure }
);

/** Read-only access to a runtime's own files. Nothing here starts the runtime. */
export interface Transcripts {
  /** Where conversations are kept, for hiding them from agents. */
  readonly locations: string[];
  /** Every thread on disk, from names and file sizes alone. */
  list(): Promise<TranscriptFile[]>;
  find(threadId: string): Promise<TranscriptFile | null>;
  /** Reads only as much of the file as it must. `null` when the file is no transcript. */
  describe(file: TranscriptFile): Promise<TranscriptInfo | null>;
  /** Streams what follows `cursor` in batches of bounded size. Damage is an entry; a read error throws. */
  read(file: TranscriptFile, cursor: string | null): AsyncIterable<TranscriptBatch>;
  /** The command that opens the thread in the runtime itself. */
  resumeCommand(file: TranscriptFile): string[];
}

export interface TranscriptFile {
  id: string;
  path: string;
  size: number;
  modifiedAt: number;
}

export interface TranscriptInfo {
  cwd: string | null;
  title: string | null;
  firstPrompt: string | null;
  /** For a sub-agent, the thread that started it. Only its usage is taken, into that thread's session. */
  parentId: string | null;
}

export interface TranscriptBatch {
  entries: TranscriptEntry[];
  /** Where to go on after these entries, in a later process too. */
  cursor: string;
  /** How much of the file has been read, for showing progress. */
  bytesRead: number;
}

/**
 * A prompt opens a turn, and is `own` when Muster sent it. What Muster or the runtime injected is left out.
 * Usage comes once a request, with its final counts and a `requestId` that a fork's copy shares.
 */
export type TranscriptEntry = { at: number | null } & (
  | (Prompt & { own: boolean })
  | Step
  | UsageReport
  | Compaction
  /** The last turn did not complete. */
  | { type: "stopped"; status: "failed" | "interrupted" }
  | { type: "damage"; message: string }
);
