import { Kysely, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler, sql } from "kysely";
import type { Database } from "../../core/database-url.ts";
import { MusterError } from "../../core/errors.ts";
import { pendingMigrations } from "../migrate.ts";
import type { Schema } from "../schema.ts";
import type { Db } from "../store.ts";
import { SCHEMA } from "./backend.ts";
import { PostgresDriver } from "./driver.ts";
import { Link } from "./link.ts";

/** One connection, which Kysely then lends to one statement or transaction at a time, as it does SQLite's. */
class OneConnection extends PostgresAdapter {
  override get supportsMultipleConnections(): boolean {
    return false;
  }
}

export function connect(database: Database): { db: Db; link: Link } {
  const link = new Link(database);
  const db = new Kysely<Schema>({
    dialect: {
      createDriver: () => new PostgresDriver(link),
      createAdapter: () => new OneConnection(),
      createQueryCompiler: () => new PostgresQueryCompiler(),
      createIntrospector: (db) => new PostgresIntrospector(db),
    },
  });
  return { db, link };
}

/** How the login stands with Muster's schema. */
export interface Standing {
  login: string;
  owns: boolean;
  admitted: boolean;
}

/** `undefined` if the database has not been set up. */
export async function standingIn(db: Db): Promise<Standing | undefined> {
  const { rows } = await sql<Standing>`
    select session_user as login, pg_has_role(nspowner, 'usage') as owns,
      has_schema_privilege(oid, 'usage') as admitted
    from pg_namespace where nspname = ${SCHEMA}`.execute(db);
  return rows[0];
}

export const notAMember = (login: string): MusterError =>
  new MusterError(
    "refused",
    `The login "${login}" is not a member of the team.`,
    "The database's owner can add it with `muster team add`.",
  );

/** Refuses a database that this Muster, or this login, cannot use. */
export async function checkUsable(db: Db): Promise<Standing> {
  const hint = "Its owner must run `muster team init`, with this version of Muster.";
  const standing = await standingIn(db);
  if (!standing) throw new MusterError("failed", "The team's database has not been set up.", hint);
  if (!standing.admitted) throw notAMember(standing.login);
  if ((await pendingMigrations(db)).length > 0)
    throw new MusterError("failed", "The team's database was set up by an older Muster.", hint);
  return standing;
}
