import type { Selectable } from "kysely";
import type { ScopesTable } from "../store/memory-schema.ts";
import type { Db } from "../store/store.ts";
import { type Held, holds, type Lanes, scopeNames } from "./lanes.ts";
import type { MemoryLane } from "./types.ts";

/** A combination of lanes that memories are kept under. */
export interface Scope {
  id: number;
  size: number;
  lanes: Lanes;
  sessionName: string | null;
}

export const namesOf = (scope: Scope): string[] => scopeNames(scope.lanes, scope.sessionName);

/** Two scopes have the same lanes once their workspaces have been merged, and then count as one. */
export function lanesOf(scopes: Scope[]): MemoryLane[] {
  const lanes = new Map<string, MemoryLane>();
  for (const scope of scopes.filter(({ size }) => size > 0)) {
    const key = JSON.stringify(namesOf(scope));
    lanes.set(key, { scopes: namesOf(scope), count: scope.size + (lanes.get(key)?.count ?? 0) });
  }
  return [...lanes.values()].sort((a, b) => b.count - a.count);
}

const scopesIn = (db: Db) =>
  db
    .selectFrom("scopes")
    .leftJoin("sessions", "sessions.id", "scopes.session_id")
    .selectAll("scopes")
    .select("sessions.name");

function scopeFrom(row: Selectable<ScopesTable> & { name: string | null }): Scope {
  const { id, size, name, tenant, user_name: user, workspace, session_id: session } = row;
  return {
    id,
    size,
    sessionName: name,
    lanes: { tenant, user, workspace, session, roles: JSON.parse(row.roles) },
  };
}

/** Every read of memories starts from these. The query only narrows the rows; `holds` decides. */
export async function visibleScopes(db: Db, held: Held): Promise<Scope[]> {
  const rows = await scopesIn(db)
    .where((row) =>
      row.or([
        row("session_id", "is", null).and("scopes.tenant", "=", held.tenant),
        row("session_id", "=", held.session),
      ]),
    )
    .execute();
  return rows.map(scopeFrom).filter(({ lanes }) => holds(held, lanes));
}

/** The scopes in a session's own lane, whichever roles they need. */
export async function scopesOfSession(db: Db, sessionId: number): Promise<Scope[]> {
  return (await scopesIn(db).where("session_id", "=", sessionId).execute()).map(scopeFrom);
}

export async function scopeWithId(db: Db, id: number): Promise<Scope> {
  return scopeFrom(await scopesIn(db).where("scopes.id", "=", id).executeTakeFirstOrThrow());
}

/** The scope with exactly these lanes, made if there is none. */
export async function scopeFor(tx: Db, lanes: Lanes): Promise<Scope> {
  const { tenant, user: user_name, workspace, session: session_id } = lanes;
  const row = { tenant, user_name, workspace, session_id, roles: JSON.stringify(lanes.roles.toSorted()) };
  const { id } =
    (await tx
      .selectFrom("scopes")
      .select("id")
      .where((scope) => scope.and(row))
      .orderBy("id")
      .executeTakeFirst()) ??
    (await tx.insertInto("scopes").values(row).returning("id").executeTakeFirstOrThrow());
  return scopeWithId(tx, id);
}

export async function resize(tx: Db, scopeId: number, change: number): Promise<void> {
  await tx
    .updateTable("scopes")
    .set((row) => ({ size: row("size", "+", change) }))
    .where("id", "=", scopeId)
    .execute();
}
