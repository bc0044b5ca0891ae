import { sql } from "kysely";
import { MusterError } from "../../core/errors.ts";
import { type Identity, identify } from "../../core/identity.ts";
import { migrate } from "../migrate.ts";
import type { Db } from "../store.ts";
import { transact } from "../transact.ts";
import { SCHEMA } from "./backend.ts";
import { checkUsable, standingIn } from "./connect.ts";
import { identityOf } from "./open.ts";
import { dropPolicies, grantAccess, revokeAccess, runAll, secure } from "./secure.ts";

const OLDEST_SERVER = 15;

const ownersOnly = () =>
  new MusterError(
    "refused",
    "Only the database's owner can manage the team.",
    "Set MUSTER_DATABASE_URL to the owner's login.",
  );

/** Creates or upgrades the tables, and renews every policy and grant, all in one transaction. */
export async function initialise(db: Db): Promise<void> {
  await checkServer(db);
  const work = async (tx: Db) => {
    // A superuser may be upgrading, and what it creates must still be the owner's.
    await runAll(tx, [
      `select pg_advisory_xact_lock(hashtext('${SCHEMA}'))`,
      ...((await standingIn(tx)) ? [] : [`create schema ${SCHEMA}`]),
      `select set_config('role', pg_get_userbyid(nspowner), true) from pg_namespace where nspname = '${SCHEMA}'`,
    ]);
    await dropPolicies(tx);
    await migrate({ db: tx, dialect: "postgres" });
    await secure(tx);
    for (const { login } of await tx.selectFrom("members").select("login").execute())
      if ((await roleOf(tx, login))?.owns === false) await grantAccess(tx, login);
  };
  await transact(db, work, "read committed");
}

async function checkServer(db: Db): Promise<void> {
  const { rows } = await sql<{ version: number; encoding: string; creates: boolean }>`
    select current_setting('server_version_num')::int / 10000 as version, getdatabaseencoding() as encoding,
      has_database_privilege(current_database(), 'create') as creates`.execute(db);
  const { version = 0, encoding, creates } = rows[0] ?? {};
  if (!((await standingIn(db))?.owns ?? creates)) throw ownersOnly();
  if (version < OLDEST_SERVER)
    throw new MusterError(
      "invalid",
      `Muster needs PostgreSQL ${OLDEST_SERVER} or later, and this is ${version}.`,
    );
  if (encoding !== "UTF8")
    throw new MusterError(
      "invalid",
      `The database's encoding is ${encoding}, and Muster needs UTF8.`,
      "Create one with: createdb --encoding UTF8 --template template0 NAME",
    );
}

/** `unbound` if it is, or can become, a role that row-level security does not hold. */
async function roleOf(db: Db, login: string) {
  const { rows } = await sql<{ owns: boolean; unbound: boolean }>`
    select login.oid = nspowner as owns, exists (
      select from pg_roles as other where pg_has_role(login.oid, other.oid, 'member') and (
        other.oid = nspowner or other.rolsuper or other.rolbypassrls or other.rolreplication
        or (other.rolcreaterole and current_setting('server_version_num')::int < 160000)
        or other.rolname ~ '^pg_(.*_server_|write_all_data)'
      )) as unbound
    from pg_roles as login, pg_namespace where login.rolname::text = ${login} and nspname = ${SCHEMA}`.execute(
    db,
  );
  return rows[0];
}

async function checkOwner(db: Db): Promise<void> {
  if (!(await checkUsable(db)).owns) throw ownersOnly();
}

/** Maps a login to an identity, in place of any that it had. */
export async function addMember(db: Db, login: string, identity: Identity) {
  const { tenant, user, roles } = identify(identity, {});
  await checkOwner(db);
  const role = await roleOf(db, login);
  if (!role)
    throw new MusterError(
      "not-found",
      `The database has no role named "${login}".`,
      "Create it first, for example with `createuser --pwprompt`.",
    );
  if (role.unbound && !role.owns)
    throw new MusterError(
      "refused",
      `The login "${login}" has powers that reach past row-level security, so it could read everyone's rows.`,
      "Use a plain login: no superuser, BYPASSRLS, REPLICATION or CREATEROLE, and no member of the owner's role.",
    );
  const row = { login, tenant, user_name: user, roles: JSON.stringify(roles ?? []) };
  await transact(db, async (tx) => {
    await tx
      .insertInto("members")
      .values(row)
      .onConflict((conflict) => conflict.column("login").doUpdateSet(row))
      .execute();
    if (!role.owns) await grantAccess(tx, login);
  });
  return { login, ...identityOf(row) };
}

/** Shuts a login out at once, also on connections that are open. What it wrote stays. */
export async function removeMember(db: Db, login: string): Promise<void> {
  await checkOwner(db);
  await transact(db, async (tx) => {
    const { numDeletedRows } = await tx.deleteFrom("members").where("login", "=", login).executeTakeFirst();
    if (numDeletedRows === 0n)
      throw new MusterError(
        "not-found",
        `The login "${login}" is not a member.`,
        "`muster team list` lists them.",
      );
    if ((await roleOf(tx, login))?.owns === false) await revokeAccess(tx, login);
  });
}

export async function listMembers(db: Db) {
  await checkOwner(db);
  const rows = await db.selectFrom("members").selectAll().orderBy("login").execute();
  return rows.map((row) => ({ login: row.login, ...identityOf(row) }));
}
