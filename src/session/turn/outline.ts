import { sql } from "kysely";
import { textTokens } from "../../context/tokens.ts";
import type { Recorded } from "../../core/events.ts";
import type { Db } from "../../store/store.ts";
import { eventOf } from "../read.ts";
import type { Range } from "../threads.ts";

const PAGE = 1000;
/** How far a turn's end may lie past its answer, with usage and file changes between them. */
const CLOSING_EVENTS = 200;

/** Literals, because parameters would keep the planner off the partial index. */
const IN_OUTLINE = sql<boolean>`type in ('prompt', 'note', 'turn.ended')`;

/**
 * The prompts, notes, answers and turn ends in a range, without the steps between them. It reads from the
 * newest back, and stops once the prompts come to more than `tokens`, since no older one could be sent.
 */
export async function readOutline(db: Db, sessionId: number, [from, to]: Range, tokens: number) {
  const events: Recorded[] = [];
  for (let before = to, left = tokens; before >= from && left >= 0; ) {
    const rows = await rowsIn(db, sessionId, [from, before])
      .where(IN_OUTLINE)
      .orderBy("seq", "desc")
      .limit(PAGE)
      .execute();
    const oldest = rows[PAGE - 1]?.seq ?? from;
    const answers = await answersIn(db, sessionId, [oldest, before]).execute();
    for (const event of [...rows, ...answers].map(eventOf)) {
      if (event) events.push(event);
      if (event?.type === "prompt") left -= textTokens(event.text);
    }
    before = oldest - 1;
  }
  return events.sort((a, b) => a.seq - b.seq);
}

const COLUMNS = ["seq", "turn", "type", "at", "payload"] as const;

const rowsIn = (db: Db, sessionId: number, [from, to]: Range) =>
  db
    .selectFrom("events")
    .select(COLUMNS)
    .where("session_id", "=", sessionId)
    .where((row) => row.between("seq", from, to));

/** The replies in the range that were the last step of their turn. */
function answersIn(db: Db, sessionId: number, [from, to]: Range) {
  const lastSteps = rowsIn(db, sessionId, [from, to + CLOSING_EVENTS])
    .clearSelect()
    .select((ending) =>
      ending
        .selectFrom("events as step")
        .select("step.id")
        .where("step.session_id", "=", sessionId)
        .whereRef("step.seq", "<", "events.seq")
        .where("step.type", "in", ["reply", "tool.call", "tool.result", "turn.started"])
        .orderBy("step.seq", "desc")
        .limit(1)
        .as("id"),
    )
    .where(IN_OUTLINE)
    .where("type", "=", "turn.ended");
  return db
    .selectFrom("events")
    .select(COLUMNS)
    .where("id", "in", lastSteps)
    .where("type", "=", "reply")
    .where((row) => row.between("seq", from, to));
}
