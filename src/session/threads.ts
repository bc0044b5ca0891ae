import type { Selectable } from "kysely";
import type { ThreadLoad } from "../ledger/thread-load.ts";
import { clearSightings } from "../memory/sightings.ts";
import type { ThreadsTable } from "../store/schema.ts";
import { ownerOf, type Services } from "../store/services.ts";
import type { Db } from "../store/store.ts";
import { onRollback } from "../store/transact.ts";
import type { Session } from "./find.ts";

/** Events by `seq`, both ends included. */
export type Range = [from: number, to: number];

/** A runtime's thread: a cache of part of the record, on one machine. */
export interface Thread extends Omit<Selectable<ThreadsTable>, "seen" | "load"> {
  seen: Range[];
  load: ThreadLoad | null;
}

function threadFrom(row: Selectable<ThreadsTable>): Thread {
  return { ...row, seen: JSON.parse(row.seen), load: JSON.parse(row.load ?? "null") };
}

/** The session's threads on this machine: at most one for each runtime. */
export async function liveThreads({ store, machine }: Services, session: Session): Promise<Thread[]> {
  const rows = await store.db
    .selectFrom("threads")
    .selectAll()
    .where((row) => row.and({ session_id: session.id, retired: 0, machine }))
    .orderBy("runtime")
    .execute();
  return rows.map(threadFrom);
}

/** Whether any thread of this runtime, live or not, on any machine, ever took a prompt for the session. */
export async function hasHadThread(db: Db, session: Session, runtime: string): Promise<boolean> {
  const rows = await db
    .selectFrom("threads")
    .select("id")
    .where((row) => row.and({ session_id: session.id, runtime }))
    .where("seen", "!=", "[]")
    .limit(1)
    .execute();
  return rows.length > 0;
}

/** Makes `nativeId` the session's thread for a runtime, in place of any other. It has seen nothing yet. */
export async function addThread(
  tx: Db,
  { caller, machine }: Services,
  session: Session,
  { runtime, nativeId }: { runtime: string; nativeId: string },
): Promise<Thread> {
  const slot = { session_id: session.id, runtime, machine };
  await tx
    .updateTable("threads")
    .set({ retired: 1 })
    .where((row) => row.and({ ...slot, retired: 0 }))
    .execute();
  await clearSightings(tx, slot);
  const insert = tx.insertInto("threads").values({ ...ownerOf(caller), ...slot, native_id: nativeId });
  return threadFrom(await insert.returningAll().executeTakeFirstOrThrow());
}

/** Stores `changes`, and applies them to `thread`. */
export async function updateThread(
  db: Db,
  thread: Thread,
  changes: Partial<Omit<Thread, "id">>,
): Promise<void> {
  const { seen, load, ...plain } = changes;
  const json = { seen: seen && JSON.stringify(seen), load: load && JSON.stringify(load) };
  await db
    .updateTable("threads")
    .set({ ...plain, ...json })
    .where("id", "=", thread.id)
    .execute();
  const before = { ...thread };
  Object.assign(thread, changes);
  onRollback(db, () => Object.assign(thread, before));
}

/** The parts of events 1 to `last` that lie outside `seen`. */
export function unseen(seen: Range[], last: number): Range[] {
  const gaps: Range[] = [];
  let next = 1;
  const end: Range = [last + 1, last + 1];
  for (const [from, to] of [...seen, end].sort(([a], [b]) => a - b)) {
    if (from > next && next <= last) gaps.push([next, Math.min(from - 1, last)]);
    next = Math.max(next, to + 1);
  }
  return gaps;
}
