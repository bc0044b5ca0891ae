import type { Generated } from "kysely";

/** A combination of lanes. A lane that is `null` asks nothing of the reader. */
export interface ScopesTable {
  id: Generated<number>;
  tenant: string;
  user_name: string | null;
  workspace: string | null;
  session_id: number | null;
  /** JSON: roles, sorted. A reader needs every one. */
  roles: string;
  /** How many memories it has. Ranking weighs words against these totals, and so only by what is visible. */
  size: Generated<number>;
}

export interface MemoriesTable {
  id: Generated<number>;
  /** The id that people see. It is random, so that it tells nothing of how many others there are. */
  uid: string;
  scope_id: number;
  /** JSON, whose escapes keep NUL out of the column. */
  text: string;
  /** Of the text, to keep a scope from holding it twice. */
  digest: string;
  /** Goes up when it is corrected, pinned or unpinned. */
  revision: Generated<number>;
  pinned: 0 | 1;
  author: string;
  origin: "person" | "agent" | "import";
  /** The turn in which an agent wrote it. The session may since have been deleted. */
  session_id: number | null;
  turn: number | null;
  created_at: number;
  /** For a fork's copy, the `uid` of the first of its kind. */
  copy_of: string | null;
}

/** Something that a session's live thread has been shown. If it is withdrawn, the thread is replaced. */
export interface SightingsTable {
  session_id: number;
  machine: string;
  runtime: string;
  kind: "memory" | "role";
  /** The memory's `uid`, or the role. */
  name: string;
  revision: number;
  /** The turn whose recall the thread still has before it. `null` after a compaction or a fold. */
  in_view_since: number | null;
}

export interface MemoryTables {
  sightings: SightingsTable;
  scopes: ScopesTable;
  memories: MemoriesTable;
  /** What a memory said before each correction. `text` is JSON. */
  memory_revisions: {
    memory_id: number;
    revision: number;
    text: string;
    replaced_by: string;
    replaced_at: number;
  };
}
