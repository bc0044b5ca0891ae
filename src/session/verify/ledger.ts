import { sql } from "kysely";
import { eachMeasure } from "../../ledger/measures.ts";
import { type Run, runKey } from "../../ledger/runs.ts";
import type { Measures, Owned } from "../../store/schema.ts";
import type { Db } from "../../store/store.ts";
import type { Fault } from "./types.ts";

const MEASURES = Object.values(eachMeasure((name) => name));
/** Sums of costs differ in their last digits with the order of adding. */
const TOLERANCE = 1e-6;
/** A run's day is the local one where it was booked, so it can lie a day either side of its time. */
const TWO_DAYS_MS = 48 * 3_600_000;

function differenceOf(stored: Run, expected: Run): string | undefined {
  const field = [...MEASURES, "at" as const].find(
    (name) => Math.abs(stored[name] - expected[name]) > TOLERANCE,
  );
  if (field) return `has ${field} ${stored[field]}, and the events give ${expected[field]}`;
  return Math.abs(Date.parse(stored.day) - stored.at) < TWO_DAYS_MS
    ? undefined
    : `is filed under ${stored.day}`;
}

/** The first of a session's runs that is not what its events add up to. */
export function faultInRuns(stored: Run[], tallied: Map<string, Run>): Fault | undefined {
  const booked = new Map(stored.map((run) => [runKey(run), run]));
  for (const run of [...tallied.values(), ...stored]) {
    const [found, expected] = [booked.get(runKey(run)), tallied.get(runKey(run))];
    const problem = !found ? "is missing" : !expected ? "has no events" : differenceOf(found, expected);
    if (problem)
      return { check: "ledger", message: `the ledger's row for turn ${run.turn} on ${run.model} ${problem}` };
  }
  return undefined;
}

/** Where the running totals are not the sums of the runs. */
export async function faultsInTotals(db: Db, owner: Owned): Promise<Fault[]> {
  const sessions = await db
    .selectFrom("sessions")
    .select("name")
    .where("id", "in", sql<number>`(${mismatches("session_spend", "session_id", owner)})`)
    .execute();
  const days = mismatches<Pick<Run, "day" | "runtime" | "model">>(
    "daily_spend",
    "day, runtime, model",
    owner,
  );
  const notTheSum = "is not the sum of its runs";
  return [
    ...sessions.map(
      ({ name }): Fault => ({ check: "ledger", session: name, message: `its total ${notTheSum}` }),
    ),
    ...(await days.execute(db)).rows.map(
      ({ day, runtime, model }): Fault => ({
        check: "ledger",
        message: `the total of ${day} for ${runtime} ${model} ${notTheSum}`,
      }),
    ),
  ];
}

/** One statement, so that it sees both tables at one moment while turns go on. */
function mismatches<Row>(totals: string, groupedBy: string, { tenant, user_name }: Owned) {
  const keys = sql.raw(groupedBy);
  const each = (of: (name: keyof Measures) => string, between: string) =>
    sql.raw(MEASURES.map(of).join(between));
  const owned = sql`tenant = ${tenant} and user_name = ${user_name}`;
  return sql<Row>`select ${keys} from (
      select ${keys}, ${each((name) => name, ", ")} from runs where ${owned}
      union all
      select ${keys}, ${each((name) => `-${name}`, ", ")} from ${sql.table(totals)} where ${owned}
    ) as both_sides
    group by ${keys} having ${each((name) => `abs(sum(${name})) > ${TOLERANCE}`, " or ")}`;
}
