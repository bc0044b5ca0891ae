import { sql } from "kysely";
import { eachMeasure, spendingOf } from "../ledger/measures.ts";
import type { Spending } from "../ledger/types.ts";
import type { Services } from "../store/services.ts";
import { placeOf } from "./checkout.ts";
import { holdsRoles, modelsOf, ownSessions, type Session } from "./find.ts";
import { isRunning } from "./lock.ts";
import { nameKey } from "./names.ts";
import { cwdOn, isIn } from "./places.ts";
import type { SessionFilter, SessionSummary } from "./types.ts";

const SUMMARY = ["name", "runtime", "models", "access", "turns", "created_at", "last_used_at"] as const;

export async function listSessions(
  services: Services,
  { here, named, held, limit, offset = 0 }: SessionFilter = {},
): Promise<SessionSummary[]> {
  const { store, caller, machine } = services;
  let query = store.db
    .selectFrom("sessions")
    .select((row) => cwdOn(row, machine).as("cwd"))
    .$if(here === true, (all) => all.where((row) => isIn(row, machine, placeOf(services.cwd).checkout)))
    .leftJoin("session_spend", "session_spend.session_id", "sessions.id")
    .select([...SUMMARY, "sessions.id", "open_turn"])
    .select(Object.values(eachMeasure((name) => name)))
    .where("sessions.tenant", "=", caller.tenant)
    .where("sessions.user_name", "=", caller.user)
    .orderBy("last_used_at", "desc")
    .orderBy("sessions.id", "desc");
  if (named) query = query.where(sql`replace(name_key, ${nameKey(named)}, '')`, "!=", sql.ref("name_key"));
  if (held && caller.roles) query = query.where("roles", "in", await heldRoleSets(services));
  if (limit !== undefined) query = query.limit(limit).offset(offset);
  const rows = await query.execute();
  return Promise.all(
    rows.map(async (row) =>
      summaryOf(row, spendingOf(eachMeasure((name) => row[name] ?? 0)), await isRunning(services, row)),
    ),
  );
}

/** The values of the `roles` column that the caller holds. */
async function heldRoleSets(services: Services): Promise<string[]> {
  const sets = await ownSessions(services).select("roles").distinct().execute();
  return ["[]", ...sets.filter((set) => holdsRoles(services, set)).map(({ roles }) => roles)];
}

export function summaryOf(
  session: Pick<Session, (typeof SUMMARY)[number] | "cwd">,
  spending: Spending,
  running: boolean,
): SessionSummary {
  const { name, runtime, access, cwd, turns } = session;
  return {
    name,
    runtime,
    model: modelsOf(session)[runtime] ?? null,
    access,
    cwd,
    turns,
    running,
    createdAt: new Date(session.created_at).toISOString(),
    lastUsedAt: new Date(session.last_used_at).toISOString(),
    ...spending,
  };
}
