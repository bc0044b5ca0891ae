import { type RawBuilder, sql } from "kysely";
import type { Measures, Owned } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import { eachMeasure, NOTHING, spendingOf } from "./measures.ts";
import { localDay } from "./runs.ts";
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
  user: {
    label: 'spend.tenant, spend.user_name as "user"',
    group: "spend.tenant, spend.user_name",
    order: MOST_SPENT,
  },
};

const DAY_AND_MODEL = {
  label: "spend.day, spend.model",
  group: "spend.day, spend.model",
  order: "1 desc, 2",
};

const columns = (of: (name: string) => string) => sql.raw(Object.values(eachMeasure(of)).join(", "));
const SUMS = columns((name) => `coalesce(sum(spend.${name}), 0) as ${name}`);
const JOIN_SESSIONS = sql`join sessions on sessions.id = spend.session_id`;

export async function report(db: Db, scope: Scope, query: LedgerQuery): Promise<LedgerReport> {
  const by = query.by ?? (scope.session_id !== undefined || query.waste ? "run" : "session");
  const filtered =
    scope.session_id !== undefined ||
    query.since !== undefined ||
    query.waste ||
    (by === "session" && query.days !== undefined);
  const days = query.days === undefined ? undefined : lastDays(query.days);
  const where = conditions(scope, query, days);
  const shape = (grouping: keyof typeof SHAPES) =>
    grouping === "day" && query.perModel ? DAY_AND_MODEL : SHAPES[grouping];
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
          select ${sql.raw(shape(by).label)}, ${SUMS}
          ${by === "session" ? sql`${from("session_spend")} ${JOIN_SESSIONS}` : from("daily_spend")}
          where ${where} group by ${sql.raw(shape(by).group)} order by ${sql.raw(shape(by).order)} ${limit}`;
  const total = sql<Measures>`select ${SUMS} ${from("daily_spend")} where ${where}`;
  return {
    by,
    rows: (await rows.execute(db)).rows.map(rowOf),
    total: spendingOf((await total.execute(db)).rows[0] ?? NOTHING),
    days,
  };
}

function lastDays(count: number): string[] {
  const now = new Date();
  const noonOf = (ago: number) => new Date(now.getFullYear(), now.getMonth(), now.getDate() - ago, 12);
  return Array.from({ length: count }, (_, index) => localDay(noonOf(count - 1 - index).getTime()));
}

function conditions(scope: Scope, { since, waste }: LedgerQuery, days?: string[]): RawBuilder<unknown> {
  // A session's id already fixes its owner, and alone it leads the planner to the right index.
  const narrowest = scope.session_id === undefined ? scope : { session_id: scope.session_id };
  const parts = Object.entries(narrowest).map(([name, value]) => sql`${sql.ref(`spend.${name}`)} = ${value}`);
  if (since) parts.push(sql`spend.at >= ${since.getTime()}`);
  if (days) parts.push(sql`spend.day between ${days[0] ?? ""} and ${days.at(-1) ?? ""}`);
  if (waste) parts.push(sql`spend.waste_tokens > 0`);
  return sql.join([sql`true`, ...parts], sql` and `);
}

function rowOf(row: Labels & Measures): LedgerRow {
  const { tenant, user, session, turn, runtime, model, day } = row;
  return { tenant, user, session, turn, runtime, model, day, ...spendingOf(row) };
}

export async function sessionSpending(db: Db, sessionId: number): Promise<Spending> {
  const row = await db.selectFrom("session_spend").selectAll().where("session_id", "=", sessionId).execute();
  return spendingOf(row[0] ?? NOTHING);
}
