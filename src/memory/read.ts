import { type Selectable, sql } from "kysely";
import type { MemoriesTable } from "../store/memory-schema.ts";
import type { Services } from "../store/services.ts";
import type { Db } from "../store/store.ts";
import { namesOf, type Scope, scopeWithId } from "./scopes.ts";
import type { Memory, MemoryDetail } from "./types.ts";

/** A memory with its text decoded. `source` is the name of the session that wrote it. */
export interface Stored extends Selectable<MemoriesTable> {
  scope: Scope;
  source: string | null;
}

const memoriesIn = ({ store, caller }: Services, scopes: Scope[]) =>
  store.db
    .selectFrom("memories")
    .leftJoin("sessions", (join) =>
      join.onRef("sessions.id", "=", "memories.session_id").on("sessions.user_name", "=", caller.user),
    )
    .selectAll("memories")
    .select("sessions.name as source")
    .where(
      "scope_id",
      "in",
      scopes.map(({ id }) => id),
    );

type Selection = ReturnType<typeof memoriesIn>;

/** The memories in `scopes` that `pick` selects. */
export async function readMemories(
  services: Services,
  scopes: Scope[],
  pick: (all: Selection) => Selection,
): Promise<Stored[]> {
  if (scopes.length === 0) return [];
  const rows = await pick(memoriesIn(services, scopes)).execute();
  return rows.flatMap((row) => {
    const scope = scopes.find(({ id }) => id === row.scope_id);
    return scope ? { ...row, text: JSON.parse(row.text), scope } : [];
  });
}

/** With the scopes in the query SQLite would walk all of them, so the few rows are checked once read. */
export const memoriesBy = (
  services: Services,
  scopes: Scope[],
  key: "id" | "uid",
  values: (number | string)[],
): Promise<Stored[]> =>
  readMemories(services, scopes, (all) => all.clearWhere().where(`memories.${key}`, "in", values));

export const newestMemories = (
  services: Services,
  scopes: Scope[],
  limit?: number,
  offset = 0,
): Promise<Stored[]> =>
  readMemories(services, scopes, (all) => {
    const newest = all.orderBy("memories.created_at", "desc").orderBy("memories.id", "desc");
    return limit === undefined ? newest : newest.limit(limit).offset(offset);
  });

// A literal, because a parameter would keep the planner off the partial index.
export const pinnedMemories = (services: Services, scopes: Scope[]): Promise<Stored[]> =>
  readMemories(services, scopes, (all) => all.where("pinned", "=", sql.lit(1)));

/** The memory with this id, wherever it is. The caller must still check that its lanes are held. */
export async function locateMemory(services: Services, uid: string): Promise<Stored | undefined> {
  const { db } = services.store;
  if (!/^[0-9a-f]+$/.test(uid)) return undefined;
  const row = await db.selectFrom("memories").select("scope_id").where("uid", "=", uid).executeTakeFirst();
  const scopes = row ? [await scopeWithId(db, row.scope_id)] : [];
  return (await memoriesBy(services, scopes, "uid", [uid]))[0];
}

export async function historyOf(db: Db, memory: Stored): Promise<MemoryDetail["history"]> {
  const rows = await db
    .selectFrom("memory_revisions")
    .selectAll()
    .where("memory_id", "=", memory.id)
    .orderBy("revision")
    .execute();
  return rows.map((row) => ({
    text: JSON.parse(row.text),
    replacedBy: row.replaced_by,
    replacedAt: new Date(row.replaced_at).toISOString(),
  }));
}

export function publicForm(memory: Stored): Memory {
  const { uid, text, scope, pinned, author, origin, source, turn, created_at } = memory;
  return {
    id: uid,
    text,
    scopes: namesOf(scope),
    pinned: pinned === 1,
    author,
    origin,
    session: source,
    turn: source === null ? null : turn,
    createdAt: new Date(created_at).toISOString(),
  };
}
