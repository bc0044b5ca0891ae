import { sql } from "kysely";
import { runsOf } from "../../ledger/book.ts";
import { type Run, tally } from "../../ledger/runs.ts";
import type { Owned } from "../../store/schema.ts";
import { ownerOf, type Services } from "../../store/services.ts";
import type { Store } from "../../store/store.ts";
import { ownSessions } from "../find.ts";
import { eventOf, linkPages } from "../read.ts";
import { faultInRuns, faultsInTotals } from "./ledger.ts";
import { RecordCheck } from "./record-check.ts";
import type { Fault, Verification } from "./types.ts";

/**
 * Checks the database, and then each of the caller's sessions up to its first fault. For the owner of a team's
 * database, those are everyone's. It writes nothing.
 */
export async function verifyStore(services: Services): Promise<Verification> {
  const faults = await faultsInFile(services.store);
  const found = { sessions: 0, events: 0, erased: 0, receipts: 0, faults };
  // Whatever is read from a damaged file would only add noise.
  if (faults.length > 0) return { ok: false, ...found };
  for (const { tenant, user_name: user } of await usersToCheck(services)) {
    const own = await checkUser({ ...services, caller: { tenant, user, roles: null } }, found);
    const whose = services.overseen ? ` (${user} in ${tenant})` : "";
    for (const fault of own) faults.push({ ...fault, message: fault.message + whose });
  }
  return { ok: faults.length === 0, ...found };
}

async function usersToCheck({ store, caller, overseen }: Services): Promise<Owned[]> {
  if (!overseen) return [ownerOf(caller)];
  const users = store.db.selectFrom("sessions").select(["tenant", "user_name"]).distinct();
  return users
    .where((row) => row.and(overseen))
    .orderBy("tenant")
    .orderBy("user_name")
    .execute();
}

/** Adds what it has checked to `counts`. */
async function checkUser(services: Services, counts: Omit<Verification, "ok" | "faults">): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const { id, name } of await ownSessions(services).select(["id", "name"]).orderBy("id").execute()) {
    const check = new RecordCheck();
    const fault = await faultInSession(services, id, check);
    if (fault) faults.push({ ...fault, session: name });
    counts.sessions++;
    counts.events += check.seq;
    counts.erased += check.erased;
    counts.receipts += check.receipts;
  }
  return faults.concat(await faultsInTotals(services.store.db, ownerOf(services.caller)));
}

/** PostgreSQL checks its own pages, and has no such command for a client. */
async function faultsInFile({ db, dialect }: Store): Promise<Fault[]> {
  if (dialect !== "sqlite") return [];
  const { rows } = await sql<{ message: string }>`
    select integrity_check as message from pragma_integrity_check where integrity_check != 'ok'
    union select 'rows of ' || "table" || ' have lost their row in ' || parent from pragma_foreign_key_check
  `.execute(db);
  return rows.map(({ message }) => ({ check: "database", message }));
}

async function faultInSession(
  services: Services,
  id: number,
  check: RecordCheck,
): Promise<Fault | undefined> {
  const state = await stateOf(services, id);
  if (!state) return undefined;
  const tallied = new Map<string, Run>();
  for await (const page of linkPages(services.store.db, id, state.last_seq))
    for (const link of page) {
      const broken = check.link(link);
      if (broken) return broken;
      const event = eventOf(link);
      const fault = event && check.receipt(event);
      if (fault) return fault;
      if (event) tally(tallied, event);
    }

  const atEnd = (event: number, problem: string): Fault => ({
    check: "chain",
    event,
    message: `event ${event} ${problem}`,
  });
  if (check.seq < state.last_seq) return atEnd(check.seq + 1, "is missing, with all that followed it");
  if ((state.highest ?? 0) > state.last_seq) return atEnd(check.seq + 1, "lies past the session's end");
  if (check.head !== state.head || check.turn !== state.turns)
    return atEnd(check.seq, "is not the end that the session has on record");
  return faultInRuns(state.runs, tallied);
}

/** Where a session ends, with its runs as of that same event. A turn may be adding to both. */
async function stateOf(services: Services, id: number) {
  const end = ownSessions(services)
    .select(["last_seq", "head", "turns"])
    .select(sql<number | null>`(select max(seq) from events where session_id = sessions.id)`.as("highest"))
    .where("id", "=", id);
  for (;;) {
    const before = await end.executeTakeFirst();
    const runs = await runsOf(services.store.db, id);
    const after = await end.executeTakeFirst();
    if (before?.head === after?.head) return after && { ...after, runs };
  }
}
