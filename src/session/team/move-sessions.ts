import { MusterError } from "../../core/errors.ts";
import { withoutBooked } from "../../ledger/requests.ts";
import { ownerOf } from "../../store/services.ts";
import { batches, type Db } from "../../store/store.ts";
import { transact } from "../../store/transact.ts";
import type { Link } from "../chain.ts";
import { siteFor } from "../changes/site.ts";
import { createSession, createSessionAfter } from "../create.ts";
import { ownSessions, type Session } from "../find.ts";
import { withLock } from "../lock.ts";
import { SessionLog } from "../log.ts";
import { eventOf, linkPages } from "../read.ts";
import { closeKilledTurn } from "../recover.ts";
import type { Moving } from "./moving.ts";

/** Copies each session in a transaction of its own, so a move that is cut short goes on where it stopped. */
export async function moveSessions(moving: Moving): Promise<void> {
  const { local, team, earlier, report, sessionIds } = moving;
  const copies = await ownSessions(team).select(["uid", "id"]).execute();
  const ids = new Map(copies.map(({ uid, id }) => [uid, id]));
  for (const session of await ownSessions(local).selectAll().orderBy("id").execute()) {
    const version = earlier.get(session.uid);
    const id = version === undefined ? await moveSession(moving, session) : ids.get(session.uid);
    if (id !== undefined) sessionIds.set(session.id, id);
    if (version === undefined) continue;
    report.sessions.known++;
    if (version !== session.head)
      report.notes.push(
        `"${session.name}" has gone on in SQLite since it was copied. \`muster sessions export\` and \`import\` bring its later turns.`,
      );
  }
  await copyThreads(team.store.db, moving, null, null);
}

async function moveSession(moving: Moving, session: Session): Promise<number | undefined> {
  const { local, team, report } = moving;
  try {
    return await withLock(local, session, { wait: false }, async (log) => {
      await closeKilledTurn(log);
      const copy = await transact(
        team.store.db,
        (tx) => copySession(tx, moving, log.session),
        "read committed",
      );
      report.sessions.copied++;
      if (copy.name !== session.name)
        report.notes.push(`The name "${session.name}" was taken, so that session is now "${copy.name}".`);
      return copy.id;
    });
  } catch (error) {
    if (!(error instanceof MusterError && error.code === "busy")) throw error;
    report.notes.push(`${error.message} Run this again when it has finished.`);
    return undefined;
  }
}

async function copySession(tx: Db, moving: Moving, source: Session): Promise<Session> {
  const { local, team, workspaces } = moving;
  const { id, turns, last_seq, head, open_turn, word_tokens, history_tokens, writer, wanted, ...kept } =
    source;
  const fields = { ...kept, workspace: workspaces.get(source.workspace) ?? source.workspace };
  const copy =
    (await createSession(tx, team, source.name, fields)) ??
    (await createSessionAfter(tx, team, source.name, fields));
  const owner = ownerOf(team.caller);
  await tx
    .insertInto("moved")
    .values({ ...owner, uid: source.uid, version: head })
    .execute();

  const adoptedThere = (await copyThreads(tx, moving, id, copy.id)) > 0;
  const log = new SessionLog(team, copy);
  for await (const page of linkPages(local.store.db, id, last_seq))
    await log.restoreIn(tx, adoptedThere ? await withBookedErased(tx, moving, page) : page);

  const sightings = await local.store.db
    .selectFrom("sightings")
    .selectAll()
    .where("session_id", "=", id)
    .execute();
  for (const batch of batches(sightings))
    await tx
      .insertInto("sightings")
      .values(batch.map((row) => ({ ...row, session_id: copy.id })))
      .execute();
  const site = siteFor(local, source);
  site.storage.share(site.session, siteFor(team, copy).session);
  return log.session;
}

/** Copies a session's threads, or with `null` those that were let go. Says how many the team had already. */
async function copyThreads(tx: Db, { local, team }: Moving, from: number | null, to: number | null) {
  const threads = await local.store.db
    .selectFrom("threads")
    .selectAll()
    .where((row) => row.and({ ...ownerOf(local.caller), session_id: from }))
    .orderBy("id")
    .execute();
  let known = threads.length;
  for (const batch of batches(threads)) {
    const { numInsertedOrUpdatedRows } = await tx
      .insertInto("threads")
      .values(batch.map(({ id, ...thread }) => ({ ...thread, ...ownerOf(team.caller), session_id: to })))
      .onConflict((row) => row.doNothing())
      .executeTakeFirst();
    known -= Number(numInsertedOrUpdatedRows);
  }
  return known;
}

/** Erasing a request that the team's ledger has keeps the chain whole and the totals true. */
async function withBookedErased(tx: Db, { team }: Moving, page: Link[]): Promise<Link[]> {
  const events = page.flatMap((link) => eventOf(link) ?? []);
  const unbooked = new Set((await withoutBooked(tx, ownerOf(team.caller), events)).map(({ seq }) => seq));
  return page.map((link) => (unbooked.has(link.seq) ? link : { ...link, salt: null, payload: null }));
}
