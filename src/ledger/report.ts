import { type RawBuilder, sql } from "kysely";
import type { Measures, Owned } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import { eachMeasure, NOTHING, spendingOf } from "./measures.ts";
import type { Grouping, LedgerQuery, LedgerReport, LedgerRow, Spending } from "./types.ts";

/** Whose spend to report. A field that is left out matches everyone. */
export type Scope = Partial<Owned> & { session_id?: number };

type Labels = Omit<LedgerRow, keyof Spending>;

const MOST_SPENT = "sum(cost_usd) desc, sum(output) desc, 1";

/** The columns that label a row of each grouping, and the order of its rows. */
const SHAPES: Record<Exclude<Grouping, "run">, { label: string; group: string; order: string }> = {
  session: { label: "sessions.name as session", group: "sessions.id", order: "sessions.last_used_at desc" },
  day: { label: "spend.day", group: "spend.day", order: "spend.day desc" },
  model: { label: "spend.model", group: "spend.model", order: MOST_SPENT },
  runtime: { label: "spend.runtime", group: "spend.runtime", order: MOST_SPENT },
  user: { label: 'spend.user_name as "user"', group: "spend.tenant, spend.user_name", order: MOST_SPENT },
};

const columns = (of: (name: string) => string) => sql.raw(Object.values(eachMeasure(of)).join(", "));
const SUMS = columns((name) => `coalesce(sum(spend.${name}), 0) as ${name}`);
const JOIN_SESSIONS = sql`join sessions on sessions.id = spend.session_id`;

export async function report(db: Db, scope: Scope, query: LedgerQuery): Promise<LedgerReport> {
  const by = query.by ?? (scope.session_id !== undefined || query.waste ? "run" : "session");
  const filtered = scope.session_id !== undefined || query.since !== undefined || query.waste;
  const where = conditions(scope, query);
  const limit = query.limit === undefined ? sql`` : sql`limit ${query.limit}`;
  // Running totals answer whatever needs no filter on single runs.
  const from = (totals: string) => sql`from ${sql.table(filtered ? "runs" : totals)} as spend`;

  const rows =
    by === "run"
      ? sql<Labels & Measures>`
          select sessions.name as session, spend.turn, spend.runtime, spend.model, spend.day,
            ${columns((name) => `spend.${name}`)}
          ${from("runs")} ${JOIN_SESSIONS} where ${where} order by spend.at desc ${limit}`
      : sql<Labels & Measures>`
          select ${sql.raw(SHAPES[by].label)}, ${SUMS}
          ${by === "session" ? sql`${from("session_spend")} ${JOIN_SESSIONS}` : from("daily_spend")}
          where ${where} group by ${sql.raw(SHAPES[by].group)} order by ${sql.raw(SHAPES[by].order)} ${limit}`;
  const total = sql<Measures>`select ${SUMS} ${from("daily_spend")} where ${where}`;
  return {
    by,
    rows: (await rows.execute(db)).rows.map(rowOf),
    total: spendingOf((await total.execute(db)).rows[0] ?? NOTHING),
  };
}

function conditions(scope: Scope, { since, waste }: LedgerQuery): RawBuilder<unknown> {
  // A session's id already fixes its owner, and alone it leads the planner to the right index.
  const narrowest = scope.session_id === undefined ? scope : { session_id: scope.session_id };
  const parts = Object.entries(narrowest).map(([name, value]) => sql`${sql.ref(`spend.${name}`)} = ${value}`);
  if (since) parts.push(sql`spend.at >= ${since.getTime()}`);
  if (waste) parts.push(sql`spend.waste_tokens > 0`);
  return sql.join([sql`true`, ...parts], sql` and `);
}

function rowOf(row: Labels & Measures): LedgerRow {
  const { user, session, turn, runtime, model, day } = row;
  return { user, session, turn, runtime, model, day, ...spendingOf(row) };
}

export async function sessionSpending(db: Db, sessionId: number): Promise<Spending> {
  const row = await db.selectFrom("session_spend").selectAll().where("session_id", "=", sessionId).execute();
  return spendingOf(row[0] ?? NOTHING);
}
