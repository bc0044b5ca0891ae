import type { Selectable } from "kysely";
import type { Lanes } from "../../memory/lanes.ts";
import { scopeFor, scopeWithId } from "../../memory/scopes.ts";
import { insertMemories } from "../../memory/write.ts";
import type { MemoriesTable } from "../../store/memory-schema.ts";
import { ownerOf } from "../../store/services.ts";
import { batches, type Db } from "../../store/store.ts";
import { transact } from "../../store/transact.ts";
import type { Moving } from "./moving.ts";

type Row = Selectable<MemoriesTable>;

const MEMORIES_A_COMMIT = 2000;

/** Copies the memories in the user's own lane, and the shared ones that the user wrote. They keep their ids. */
export async function moveMemories(moving: Moving): Promise<void> {
  const { local, team, earlier, report } = moving;
  const { db } = local.store;
  const { tenant, user } = local.caller;
  for (const { id } of await db.selectFrom("scopes").select("id").where("tenant", "=", tenant).execute()) {
    const source = (await scopeWithId(db, id)).lanes;
    if (source.user !== null && source.user !== user) continue;
    const all = await db
      .selectFrom("memories")
      .selectAll()
      .where((row) => row.and(source.user === null ? { scope_id: id, author: user } : { scope_id: id }))
      .orderBy("id")
      .execute();
    const fresh = all.filter(({ uid }) => !earlier.has(uid));
    report.memories.known += all.length - fresh.length;
    for (const { uid, revision } of all)
      if (earlier.has(uid) && earlier.get(uid) !== String(revision))
        report.notes.push(
          `The memory ${uid} has changed in SQLite since it was copied. The team's is as it was.`,
        );
    const lanes = fresh.length > 0 && lanesInTeam(moving, source);
    if (!lanes) continue;
    for (const batch of batches(fresh, MEMORIES_A_COMMIT)) {
      const added = await transact(team.store.db, (tx) => copyMemories(tx, moving, lanes, batch));
      report.memories.copied += added;
      report.memories.known += batch.length - added;
      if (lanes.user === null) report.memories.shared += added;
    }
  }
}

/** `undefined` for lanes that the team's user cannot write to. Leaving a lane out would widen them. */
function lanesInTeam({ team, workspaces, sessionIds, report }: Moving, source: Lanes): Lanes | undefined {
  const { tenant, user, roles } = team.caller;
  const session = source.session === null ? null : sessionIds.get(source.session);
  if (session === undefined) return undefined;
  const lacking = source.roles.find((role) => roles?.includes(role) === false);
  if (lacking !== undefined) {
    report.notes.push(
      `Memories that need the role "${lacking}" were left behind. Run this again once you have it.`,
    );
    return undefined;
  }
  const workspace = source.workspace && (workspaces.get(source.workspace) ?? source.workspace);
  return { tenant, user: source.user && user, workspace, session, roles: source.roles };
}

async function copyMemories(tx: Db, moving: Moving, lanes: Lanes, rows: Row[]): Promise<number> {
  const { team, sessionIds } = moving;
  const drafts = rows.map(({ id, scope_id, author, text, session_id, ...kept }) => ({
    ...kept,
    text: team.redact(JSON.parse(text)),
    session_id: sessionIds.get(session_id ?? 0) ?? null,
  }));
  const added = await insertMemories(tx, team, await scopeFor(tx, lanes), drafts);
  for (const row of rows) if (row.revision > 1) await copyHistory(tx, moving, row);
  await tx
    .insertInto("moved")
    .values(rows.map(({ uid, revision }) => ({ ...ownerOf(team.caller), uid, version: String(revision) })))
    .execute();
  return added;
}

async function copyHistory(tx: Db, { local, team }: Moving, { id, uid }: Row): Promise<void> {
  const copy = await tx.selectFrom("memories").select("id").where("uid", "=", uid).executeTakeFirst();
  const history = local.store.db.selectFrom("memory_revisions").selectAll().where("memory_id", "=", id);
  if (!copy) return;
  for (const batch of batches(await history.execute()))
    await tx
      .insertInto("memory_revisions")
      .values(batch.map((revision) => ({ ...revision, memory_id: copy.id, replaced_by: team.caller.user })))
      .execute();
}
