import { eachMeasure, spendingOf } from "../ledger/measures.ts";
import type { Spending } from "../ledger/types.ts";
import type { Services } from "../store/services.ts";
import { placeOf } from "./checkout.ts";
import { modelsOf, type Session } from "./find.ts";
import type { SessionFilter, SessionSummary } from "./types.ts";

const SUMMARY = [
  "name",
  "runtime",
  "models",
  "access",
  "cwd",
  "turns",
  "created_at",
  "last_used_at",
] as const;

export async function listSessions(
  services: Services,
  { here, limit }: SessionFilter = {},
): Promise<SessionSummary[]> {
  const { store, caller } = services;
  let query = store.db
    .selectFrom("sessions")
    .leftJoin("session_spend", "session_spend.session_id", "sessions.id")
    .select(SUMMARY)
    .select(Object.values(eachMeasure((name) => name)))
    .where("sessions.tenant", "=", caller.tenant)
    .where("sessions.user_name", "=", caller.user)
    .orderBy("last_used_at", "desc");
  if (here) query = query.where("checkout", "=", placeOf(services.cwd).checkout);
  if (limit !== undefined) query = query.limit(limit);
  const rows = await query.execute();
  return rows.map((row) => summaryOf(row, spendingOf(eachMeasure((name) => row[name] ?? 0))));
}

export function summaryOf(
  session: Pick<Session, (typeof SUMMARY)[number]>,
  spending: Spending,
): SessionSummary {
  const { name, runtime, access, cwd, turns } = session;
  return {
    name,
    runtime,
    model: modelsOf(session)[runtime] ?? null,
    access,
    cwd,
    turns,
    createdAt: new Date(session.created_at).toISOString(),
    lastUsedAt: new Date(session.last_used_at).toISOString(),
    ...spending,
  };
}
