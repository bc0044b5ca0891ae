import type { Kysely } from "kysely";
import type { Caller } from "../core/identity.ts";
import type { Owned, Schema } from "./schema.ts";
import type { TextIndex } from "./text/text-index.ts";

/** The database, or a transaction in it. */
export type Db = Kysely<Schema>;

export type Dialect = "sqlite" | "postgres";

export interface Store {
  readonly db: Db;
  readonly dialect: Dialect;
  readonly text: TextIndex;
  /** Takes a lock that frees itself when its holder dies. Gives its release, or `null` if it is held. */
  tryLock(name: string): Promise<(() => Promise<void>) | null>;
  close(): Promise<void>;
}

/** A store, with who is asking. */
export interface OpenStore {
  store: Store;
  caller: Caller;
  /** For the owner of a team's database, whose spend and records it asks about. Empty means everyone's. */
  overseen?: Partial<Owned>;
}

/** Splits rows so that no statement has more parameters than a database allows. */
export function* batches<Row>(rows: readonly Row[], size = 500): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += size) yield rows.slice(start, start + size);
}
