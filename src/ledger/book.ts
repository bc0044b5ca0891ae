import { sql } from "kysely";
import type { Recorded } from "../core/events.ts";
import type { Measures, Owned } from "../store/schema.ts";
import { batches, type Db } from "../store/store.ts";
import { eachMeasure, minus, NOTHING, plus } from "./measures.ts";
import { requestIdsIn } from "./requests.ts";
import { type Run, runKey, tally } from "./runs.ts";

/** The session whose spend it is. */
export type Account = Owned & { session_id: number };

const replacing = eachMeasure((name) => sql<number>`excluded.${sql.ref(name)}`);
const addingTo = (table: string) =>
  eachMeasure((name) => sql<number>`${sql.ref(`${table}.${name}`)} + excluded.${sql.ref(name)}`);

/** Books newly appended events, in the transaction that appends them. */
export async function book(tx: Db, account: Account, events: Recorded[]): Promise<void> {
  const first = events.find(({ type }) => type === "usage" || type === "turn.ended");
  if (!first) return;
  const stored = await runsOf(tx, account.session_id, first.turn);
  const before = new Map<string, Run>(stored.map((run) => [runKey(run), run]));
  const after = new Map(before);
  for (const event of events) tally(after, event);

  const growth = (run: Run) => minus(run, before.get(runKey(run)) ?? NOTHING);
  const changed = [...after.values()].filter((run) => Object.values(growth(run)).some(Boolean));
  for (const batch of batches(changed))
    await tx
      .insertInto("runs")
      .values(batch.map((run) => ({ ...run, ...account })))
      .onConflict((row) => row.columns(["session_id", "turn", "runtime", "model"]).doUpdateSet(replacing))
      .execute();
  await addToTotals(tx, account, changed, growth);

  for (const batch of batches(requestIdsIn(events)))
    await tx
      .insertInto("requests")
      .values(batch.map((request_id) => ({ ...account, request_id })))
      .onConflict((row) => row.doNothing())
      .execute();
}

/** Takes a session out of the daily totals. Its own rows go when the session's row does. */
export async function unbook(tx: Db, account: Account): Promise<void> {
  await addToTotals(tx, account, await runsOf(tx, account.session_id), (run) => minus(NOTHING, run));
  await tx
    .deleteFrom("daily_spend")
    .where((row) => row.and({ tenant: account.tenant, user_name: account.user_name, runs: 0 }))
    .execute();
}

export function runsOf(db: Db, sessionId: number, fromTurn = 1): Promise<Run[]> {
  return db
    .selectFrom("runs")
    .selectAll()
    .where("session_id", "=", sessionId)
    .where("turn", ">=", fromTurn)
    .execute();
}

async function addToTotals(tx: Db, account: Account, runs: Run[], growth: (run: Run) => Measures) {
  if (runs.length === 0) return;
  await tx
    .insertInto("session_spend")
    .values({ ...account, ...runs.map(growth).reduce(plus) })
    .onConflict((row) => row.column("session_id").doUpdateSet(addingTo("session_spend")))
    .execute();

  const { tenant, user_name } = account;
  const days = new Map<string, Owned & Measures & Pick<Run, "day" | "runtime" | "model">>();
  for (const run of runs) {
    const { day, runtime, model } = run;
    const key = `${day}\n${runtime}\n${model}`;
    days.set(key, { tenant, user_name, day, runtime, model, ...plus(days.get(key) ?? NOTHING, growth(run)) });
  }
  // Writers that lock the same totals in one order cannot deadlock.
  const ordered = [...days].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, total]) => total);
  for (const batch of batches(ordered))
    await tx
      .insertInto("daily_spend")
      .values(batch)
      .onConflict((row) =>
        row.columns(["tenant", "user_name", "day", "runtime", "model"]).doUpdateSet(addingTo("daily_spend")),
      )
      .execute();
}
