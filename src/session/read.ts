import { sql } from "kysely";
import type { Recorded, SessionEvent } from "../core/events.ts";
import type { Db } from "../store/store.ts";
import type { Link } from "./chain.ts";

const PAGE = 2000;
const LINK_PAGE = 250;

/** Events by `seq`, both ends included. */
export interface EventRange {
  from?: number;
  to?: number;
  types?: readonly SessionEvent["type"][];
  /** Leaves out the further pages of changed files, which run to megabytes for a large turn. */
  brief?: boolean;
}

/** The event in a row, or `undefined` if it has been erased. */
export function eventOf(link: Pick<Link, "seq" | "turn" | "type" | "at" | "payload">): Recorded | undefined {
  const { seq, turn, type, at, payload } = link;
  return payload === null ? undefined : { type, seq, turn, at, ...JSON.parse(payload) };
}

/** Reads in pages, so that a long session never has to fit in memory. */
export async function* eventPages(
  db: Db,
  sessionId: number,
  range: EventRange = {},
): AsyncGenerator<Recorded[]> {
  const { to = Number.MAX_SAFE_INTEGER, types } = range;
  for (let from = range.from ?? 1; from <= to; ) {
    const rows = await db
      .selectFrom("events")
      .select(["seq", "turn", "type", "at", "payload"])
      .where("session_id", "=", sessionId)
      .where((row) => row.between("seq", from, to))
      .$if(types !== undefined, (query) => query.where("type", "in", types ?? []))
      .$if(range.brief === true, (query) => query.where("type", "!=", "changes.more"))
      .orderBy("seq")
      .limit(PAGE)
      .execute();
    yield rows.flatMap((row) => eventOf(row) ?? []);
    const last = rows[PAGE - 1];
    if (!last) return;
    from = last.seq + 1;
  }
}

/** A record's rows as they are stored, erased ones too, up to the event `last`. `SessionLog.restoreIn` takes them. */
export async function* linkPages(db: Db, sessionId: number, last: number): AsyncGenerator<Link[]> {
  for (let after = Number.MIN_SAFE_INTEGER; ; ) {
    const links = await db
      .selectFrom("events")
      .select(["seq", "turn", "type", "at", "salt", "digest", "hash", "payload"])
      .where("session_id", "=", sessionId)
      .where((row) => row.between("seq", after + 1, last))
      .orderBy("seq")
      .limit(LINK_PAGE)
      .execute();
    if (links.length > 0) yield links;
    const end = links[LINK_PAGE - 1];
    if (!end) return;
    after = end.seq;
  }
}

export async function readEvents(db: Db, sessionId: number, range?: EventRange): Promise<Recorded[]> {
  const events: Recorded[] = [];
  for await (const page of eventPages(db, sessionId, range)) events.push(...page);
  return events;
}

/** The range of events that the turns `first` to `last` cover. */
export async function rangeOfTurns(
  db: Db,
  sessionId: number,
  first: number,
  last: number,
): Promise<EventRange> {
  const starts = await db
    .selectFrom("events")
    .select(["turn", "seq"])
    .where("session_id", "=", sessionId)
    // A literal, because a parameter would keep the planner off the partial index.
    .where("type", "=", sql.lit("turn.started"))
    .where("turn", "in", [first, last + 1])
    .execute();
  const startOf = (turn: number) =>
    starts.find((start) => start.turn === turn)?.seq ?? Number.MAX_SAFE_INTEGER;
  return { from: startOf(first), to: startOf(last + 1) - 1 };
}
