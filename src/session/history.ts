import { Conversation } from "../context/conversation.ts";
import { handoff } from "../context/handoff.ts";
import type { FoldOptions } from "../context/types.ts";
import type { Recorded } from "../core/events.ts";
import type { Db } from "../store/store.ts";
import type { Session } from "./find.ts";
import { readEvents } from "./read.ts";
import type { RecallNote } from "./recall.ts";
import type { Range } from "./threads.ts";

async function eventsIn(db: Db, session: Session, ranges: Range[]): Promise<Recorded[]> {
  const parts = await Promise.all(ranges.map(([from, to]) => readEvents(db, session.id, { from, to })));
  return parts.flat();
}

/** The events in `ranges`, folded for a thread that has not seen them. */
export async function missedHistory(db: Db, session: Session, ranges: Range[], options: FoldOptions) {
  return handoff(await eventsIn(db, session, ranges), options);
}

/** The conversation up to the event `last`, for a runtime that keeps no thread. `notes` go by turn. */
export async function loadConversation(
  db: Db,
  session: Session,
  last: number,
  options: FoldOptions,
  notes: Map<number, RecallNote[]>,
) {
  const conversation = new Conversation(options);
  for (const event of await eventsIn(db, session, [[1, last]])) {
    if (event.type === "prompt")
      for (const { message, pinned } of notes.get(event.turn) ?? []) conversation.insert(message, { pinned });
    conversation.add(event);
  }
  return conversation;
}
