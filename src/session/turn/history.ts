import { Conversation, type FoldState } from "../../context/conversation.ts";
import { handoff } from "../../context/handoff.ts";
import { type FoldOptions, HORIZON, WHOLE_BELOW } from "../../context/types.ts";
import { roomIn } from "../../context/window.ts";
import type { Recorded } from "../../core/events.ts";
import { CACHE_LIFE_MS } from "../../core/prices.ts";
import type { Db } from "../../store/store.ts";
import type { Session } from "../find.ts";
import type { RecallNote } from "../memory/recall.ts";
import { readEvents } from "../read.ts";
import type { Range } from "../threads.ts";
import { readOutline } from "./outline.ts";

export const HISTORY_TYPES = ["prompt", "note", "reply", "tool.call", "tool.result", "turn.ended"] as const;

/** A fold's horizon is counted from the start of its tail, which is a little before the last event. */
const SIGHT = HORIZON + 200;

/** What a fold at the event `foldAt` needs of a range: its last steps in full, and an outline of the rest. */
async function readForFold(
  db: Db,
  session: Session,
  [from, to]: Range,
  foldAt: number,
  options: FoldOptions,
) {
  const start = session.history_tokens < WHOLE_BELOW ? from : Math.max(from, foldAt - SIGHT);
  const abridged = start > from;
  const outline = abridged
    ? await readOutline(db, session.id, [from, Math.min(to, start - 1)], roomIn(options.window))
    : [];
  const latest = await readEvents(db, session.id, { from: start, to, types: HISTORY_TYPES });
  return { events: [...outline, ...latest], abridged };
}

/** The events in `ranges`, folded for a thread that has not seen them. */
export async function missedHistory(db: Db, session: Session, ranges: Range[], options: FoldOptions) {
  const events: Recorded[][] = [];
  let abridged = false;
  for (const range of ranges) {
    const part = await readForFold(db, session, range, session.last_seq, options);
    events.push(part.events);
    abridged ||= part.abridged;
  }
  return handoff(events.flat(), options, abridged);
}

/** The conversation up to the event `last`, for a runtime that keeps no thread. `notes` go by turn. */
export async function loadConversation(
  db: Db,
  session: Session,
  last: number,
  options: FoldOptions,
  notes: Map<number, RecallNote[]>,
) {
  const state = cachedFold(session, last);
  const foldAt = state ? (state.spans[0]?.to ?? 0) : last;
  const { events, abridged } = await readForFold(db, session, [state?.wordsFrom || 1, last], foldAt, options);
  const conversation = new Conversation(options);
  const waiting = [...notes].sort(([a], [b]) => a - b);
  for (const event of events) {
    while (event.type === "prompt" && waiting[0] && waiting[0][0] <= event.turn)
      for (const { message, pinned } of waiting.shift()?.[1] ?? []) conversation.insert(message, { pinned });
    conversation.add(event);
  }
  if (state) conversation.restore(state);
  else if (abridged) conversation.foldAtNextRequest();
  return conversation;
}

/** Where the last request was folded, while the provider may still have that request in its cache. */
function cachedFold(session: Session, last: number): FoldState | null {
  const state: FoldState | null = JSON.parse(session.fold_state ?? "null");
  if (!state || Date.now() - (state.lastRequestAt ?? 0) > CACHE_LIFE_MS) return null;
  // Another runtime may have added any amount since.
  return last - (state.spans[0]?.to ?? 0) <= 3 * SIGHT ? state : null;
}
