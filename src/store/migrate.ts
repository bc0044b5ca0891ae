import { sql } from "kysely";
import { MusterError } from "../core/errors.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import { DDL, type Migration } from "./migrations/migration.ts";
import type { Db, Store } from "./store.ts";

/** Brings the store up to date in one transaction, so that a crash leaves it as it was. */
export async function migrate({ db, dialect }: Pick<Store, "db" | "dialect">): Promise<void> {
  const ddl = DDL[dialect];
  await sql.raw(`create table if not exists migrations (name text primary key) ${ddl.strict}`).execute(db);
  if ((await pendingMigrations(db)).length === 0) return;
  const apply = async (tx: Db) => {
    // Another process may have run them while this one waited for the transaction.
    for (const { name, statements } of await pendingMigrations(tx)) {
      for (const statement of statements(ddl)) await sql.raw(statement).execute(tx);
      await tx.insertInto("migrations").values({ name }).execute();
    }
  };
  await (db.isTransaction ? apply(db) : db.transaction().execute(apply));
}

/** The migrations that the store lacks. A store that has others is refused. */
export async function pendingMigrations(db: Db): Promise<Migration[]> {
  const applied = (await db.selectFrom("migrations").select("name").execute()).map((row) => row.name);
  const unknown = applied.find((name) => !MIGRATIONS.some((known) => known.name === name));
  if (unknown)
    throw new MusterError(
      "failed",
      `This store was written by a newer Muster (it has the migration "${unknown}").`,
      "Upgrade Muster. The store has not been changed.",
    );
  return MIGRATIONS.filter(({ name }) => !applied.includes(name));
}
