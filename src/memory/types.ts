export interface Memory {
  id: string;
  text: string;
  /** The lanes that a reader must hold: `tenant`, `user`, `workspace`, `role:NAME` or `session:NAME`. */
  scopes: string[];
  /** A standing rule, which every entitled thread gets whatever the prompt. */
  pinned: boolean;
  /** The user who wrote or imported it, or whose agent did. */
  author: string;
  origin: "person" | "agent" | "import";
  /** Where an agent wrote it. `null` unless that session exists and is the caller's. */
  session: string | null;
  turn: number | null;
  /** ISO 8601. */
  createdAt: string;
}

export interface MemoryDetail extends Memory {
  /** What it said before each correction, oldest first. */
  history: { text: string; replacedBy: string; replacedAt: string }[];
}

export interface WriteOptions {
  /** All of them at once. Default: `user` and `workspace`. */
  scopes?: string[];
  pinned?: boolean;
}

export interface AddOptions extends WriteOptions {
  /** `workspace` means this session's, wherever the caller stands. */
  session?: string;
}

export interface ReadOptions {
  /** See what this session sees, in place of the caller's own lanes here. */
  session?: string;
  /** Only the memories with exactly these scopes, as `lanes` gives them. */
  scopes?: string[];
  limit?: number;
}

/** A combination of scopes that memories are kept under. */
export interface MemoryLane {
  scopes: string[];
  count: number;
}

export interface ImportResult {
  added: number;
  /** How many were there already. */
  known: number;
  /** The numbers of the lines above the list that were taken for a title. */
  titleLines: number[];
}

/** Reaches a memory through a session that sees it, wherever that session is. */
type SeenBy = Pick<ReadOptions, "session">;

/** The memory, as the caller may see it. One that the caller may not see is `not-found`. */
export interface Memories {
  /** Text that the same lanes already hold is not added again: that memory comes back. */
  add(text: string, options?: AddOptions): Promise<Memory>;
  /** Newest first. With no limit, all of them; with one, `offset` of them are passed over first. */
  list(options?: ReadOptions & { offset?: number }): Promise<Memory[]>;
  /** The lanes that hold any memory, fullest first. */
  lanes(options?: Pick<ReadOptions, "session">): Promise<MemoryLane[]>;
  /** Best first. Default: ten. */
  search(query: string, options?: ReadOptions): Promise<Memory[]>;
  get(id: string, options?: SeenBy): Promise<MemoryDetail>;
  /** Corrects or pins a memory. Old text stays in its history, and is never recalled. */
  edit(id: string, changes: { text?: string; pinned?: boolean }, options?: SeenBy): Promise<Memory>;
  /** Moves a memory to other lanes. */
  promote(id: string, scopes: string[], options?: SeenBy): Promise<Memory>;
  /** Erases a memory and its history from the database's files, and gives what it was. */
  forget(id: string, options?: SeenBy): Promise<Memory>;
  /** Adds all of JSON Lines or a Markdown list, or nothing. `source` names the file in errors. */
  import(content: string, options?: WriteOptions & { source?: string }): Promise<ImportResult>;
}

export interface SearchOptions {
  /** Search this session alone. */
  session?: string;
  /** Default: twenty. */
  limit?: number;
}

/** The best match in one turn. */
export interface SearchHit {
  session: string;
  turn: number;
  kind: "prompt" | "reply" | "command" | "output";
  /** ISO 8601. */
  at: string;
  /** An excerpt on one line. */
  snippet: string;
  /** The matching stretches of `snippet`, in order, as `slice` takes them. */
  highlights: [start: number, end: number][];
  /** The shell command that continues the session. */
  resume: string;
}
