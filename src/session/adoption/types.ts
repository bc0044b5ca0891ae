/** A thread in a runtime's own files. */
export interface ThreadOnDisk {
  id: string;
  runtime: string;
  /** Where it ran. `null` when the transcript does not say. */
  cwd: string | null;
  /** The session that holds it. `null` until it is adopted. */
  session: string | null;
  title: string | null;
  /** The start of it. */
  firstPrompt: string | null;
  /** ISO 8601. */
  lastUsedAt: string;
  bytes: number;
  /** Why the file could not be read. */
  error?: string;
}

export interface ThreadFilter {
  /** Only the threads that ran in this checkout. */
  here?: boolean;
  /** Only those that no session holds yet. */
  unadopted?: boolean;
  limit?: number;
}

/** What adopting did for one thread. */
export interface Adoption extends Pick<ThreadOnDisk, "id" | "runtime" | "cwd" | "session" | "error"> {
  /** `busy`: another process is writing to the session. Whatever is new comes in on its next turn. */
  status: "adopted" | "updated" | "unchanged" | "busy" | "failed";
  /** How many turns were added. */
  turns: number;
  /** The lines that had to be skipped. */
  damage: string[];
}

export interface AdoptionProgress {
  threadsDone: number;
  threads: number;
  bytesRead: number;
  bytes: number;
}

export interface AdoptOptions {
  /** The session's name, when one thread is adopted. Default: from its title or first prompt. */
  as?: string;
  /** With `"all"`, only the threads that ran in this checkout. */
  here?: boolean;
  onProgress?(progress: AdoptionProgress): void;
  /** Stops with an `interrupted` error. What was read is kept, and the next call goes on from there. */
  signal?: AbortSignal;
}

export interface Threads {
  /** The threads on disk, newest first. Sub-agents and the threads that Muster has let go of are left out. */
  list(filter?: ThreadFilter): Promise<ThreadOnDisk[]>;
  /**
   * Makes a session of each thread, or adds what is new to the session that has it. The start of an id will
   * do. A thread that cannot be read is reported as `failed`, and does not stop the others.
   */
  adopt(ids: string[] | "all", options?: AdoptOptions): Promise<Adoption[]>;
}
