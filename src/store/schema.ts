import type { Generated } from "kysely";
import type { ChangeKind } from "../core/changes.ts";
import type { Access, SessionEvent } from "../core/events.ts";
import type { ContextMode, FoldProfile } from "../core/options.ts";
import type { MemoryTables } from "./memory-schema.ts";
import type { TeamTables } from "./team-schema.ts";

export interface Owned {
  tenant: string;
  user_name: string;
}

type Flag = Generated<0 | 1>;

export interface SessionsTable extends Owned {
  id: Generated<number>;
  /** The session's identity across renames and stores. */
  uid: string;
  name: string;
  /** The name without its case or Unicode form. */
  name_key: string;
  workspace: string;
  /** JSON: the roles that it was created with. */
  roles: string;
  /** The machine that `cwd` and `checkout` are on. */
  machine: string;
  cwd: string;
  checkout: string;
  runtime: string;
  /** JSON: the chosen model, by runtime. */
  models: string;
  access: Access;
  context: Exclude<ContextMode, "fresh">;
  fold: FoldProfile;
  budget_usd: number | null;
  created_at: number;
  last_used_at: number;
  turns: Generated<number>;
  /** The end of the chain, kept apart from it so that a cut-off tail shows. */
  last_seq: Generated<number>;
  head: Generated<string>;
  /** The last turn has started and not ended. */
  open_turn: Flag;
  /** Running sizes, which tell what a fold would come to without reading the history. */
  word_tokens: Generated<number>;
  history_tokens: Generated<number>;
  /** JSON: where the native runtime's last request was folded. It holds no text. */
  fold_state: string | null;
  /** Who took the lock last. Only that writer can append. */
  writer: string | null;
  /** Another process is waiting for the lock. */
  wanted: Flag;
}

export interface EventsTable {
  id: Generated<number>;
  session_id: number;
  seq: number;
  turn: number;
  type: SessionEvent["type"];
  at: number;
  /** Erasing an event clears its salt and payload. The chain covers only their digest, and stays whole. */
  salt: string | null;
  digest: string;
  hash: string;
  /** JSON, whose escapes keep NUL out of the column. */
  payload: string | null;
}

export interface ThreadsTable extends Owned {
  id: Generated<number>;
  /** `null` once the session is deleted. The row stays, so that the thread is not adopted again. */
  session_id: number | null;
  machine: string;
  runtime: string;
  native_id: string;
  retired: Flag;
  /** JSON: the ranges of events that the runtime has acknowledged or produced. */
  seen: Generated<string>;
  checkpoint: string | null;
  /** JSON: how large the thread has grown, as the ledger measures it. */
  load: string | null;
  /** The runtime's file, and its size when it was last read to its end. */
  path: string | null;
  size: number | null;
  /** JSON: how far that file has been read. */
  reading: string | null;
  /** For a sub-agent, the thread that started it. Such a row only notes what was read, and is always retired. */
  parent: string | null;
}

/** What the ledger adds up. `cost_usd` covers the priced requests alone. */
export interface Measures {
  input: number;
  cache_read: number;
  cache_write: number;
  output: number;
  reasoning: number;
  cost_usd: number;
  runs: number;
  unpriced_runs: number;
  incomplete_runs: number;
  waste_tokens: number;
  waste_usd: number;
}

/** One model's work in one turn. */
export interface RunsTable extends Owned, Measures {
  session_id: number;
  turn: number;
  runtime: string;
  model: string;
  at: number;
  day: string;
}

export interface Schema extends MemoryTables, TeamTables {
  migrations: { name: string };
  workspace_keys: Owned & { key: string; workspace: string };
  sessions: SessionsTable;
  events: EventsTable;
  threads: ThreadsTable;
  /** The files in change events, for finding turns by path. */
  changed_files: { session_id: number; path: string; turn: number; change: ChangeKind; at: number };
  runs: RunsTable;
  /** Running totals of `runs`, so that a report's time does not grow with the ledger. */
  session_spend: Owned & Measures & { session_id: number };
  daily_spend: Owned & Measures & { day: string; runtime: string; model: string };
  /** The provider's ids of booked requests. */
  requests: Owned & { session_id: number; request_id: string };
}
