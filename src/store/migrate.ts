import { sql } from "kysely";
import { MusterError } from "../core/errors.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import { DDL } from "./migrations/migration.ts";
import type { Db, Store } from "./store.ts";

/** Brings the store up to date in one transaction, so that a crash leaves it as it was. */
export async function migrate({ db, dialect }: Store): Promise<void> {
  const ddl = DDL[dialect];
  await sql.raw(`create table if not exists migrations (name text primary key) ${ddl.strict}`).execute(db);
  if ((await pendingMigrations(db)).length === 0) return;
  await db.transaction().execute(async (tx) => {
    // Another process may have run them while this one waited for the transaction.
    for (const { name, statements } of await pendingMigrations(tx)) {
      for (const statement of statements(ddl)) await sql.raw(statement).execute(tx);
      await tx.insertInto("migrations").values({ name }).execute();
    }
  });
}

async function pendingMigrations(db: Db) {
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
