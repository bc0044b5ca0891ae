/** A database login, and whom it stands for. */
export interface Member {
  login: string;
  tenant: string;
  user: string;
  roles: string[];
}

export interface MoveReport {
  /** `known` were copied by an earlier run. */
  sessions: { copied: number; known: number };
  /** `shared` are those of `copied` that other members can see. */
  memories: { copied: number; known: number; shared: number };
  /** A sentence for each thing that was renamed or left behind. */
  notes: string[];
}

/** The PostgreSQL database that `MUSTER_DATABASE_URL` names. All but `move` are for its owner alone. */
export interface Team {
  /** Creates or upgrades the tables and their row-level security. It is safe to run again. */
  init(): Promise<void>;
  /** Adds an existing database role, or changes whom it stands for. */
  add(member: Omit<Member, "roles"> & { roles?: string[] }): Promise<Member>;
  remove(login: string): Promise<void>;
  list(): Promise<Member[]>;
  /**
   * Copies sessions, memories and spend from the home's SQLite store, and leaves them there too. `from` says
   * whose, if not those of the identity in the settings. It is safe to run again.
   */
  move(from?: { tenant?: string; user?: string }): Promise<MoveReport>;
}
