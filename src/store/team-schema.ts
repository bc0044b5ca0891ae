/** Of these, SQLite has only `places`. */
export interface TeamTables {
  /** A session's directory on each machine but the one that its own row names. */
  places: { session_id: number; machine: string; cwd: string; checkout: string };
  /** Whom each database login stands for. `roles` is JSON. */
  members: { login: string; tenant: string; user_name: string; roles: string };
  /** What has been copied from SQLite. It outlives the copy, so that what is erased here does not come back. */
  moved: { tenant: string; user_name: string; uid: string; version: string };
}
