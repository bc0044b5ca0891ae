import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from "kysely";
import { tryFileLock } from "./file-lock.ts";
import { migrate } from "./migrate.ts";
import type { Schema } from "./schema.ts";
import { createPrivate, SqliteDriver } from "./sqlite-driver.ts";
import type { Store } from "./store.ts";
import { fts5 } from "./text/fts5.ts";

const PRAGMAS = ["journal_mode = wal", "synchronous = normal", "foreign_keys = on", "secure_delete = on"];

export async function openSqlite(home: string): Promise<Store> {
  const path = join(home, "muster.db");
  // SQLite gives its log the mode of the database, so this makes both owner-only.
  createPrivate(path);
  const db = new Kysely<Schema>({
    dialect: {
      createDriver: () => new SqliteDriver(new DatabaseSync(path), path),
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    },
  });
  const store: Store = {
    db,
    dialect: "sqlite",
    text: fts5,
    async tryLock(name) {
      const release = tryFileLock(join(home, "locks", name));
      return release && (async () => release());
    },
    close: () => db.destroy(),
  };
  try {
    for (const pragma of PRAGMAS) await sql.raw(`pragma ${pragma}`).execute(db);
    await migrate(store);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}
