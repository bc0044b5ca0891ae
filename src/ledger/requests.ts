import type { SessionEvent } from "../core/events.ts";
import type { Owned } from "../store/schema.ts";
import { batches, type Db } from "../store/store.ts";

export const requestIdsIn = (events: SessionEvent[]): string[] =>
  events.flatMap((event) => (event.type === "usage" && event.requestId) || []);

/** The session that has booked each of these requests, for those that one has. */
export async function bookersOf(db: Db, owner: Owned, requestIds: string[]): Promise<Map<string, number>> {
  const bookers = new Map<string, number>();
  for (const batch of batches(requestIds)) {
    const rows = await db
      .selectFrom("requests")
      .select(["request_id", "session_id"])
      .where((row) => row.and(owner))
      .where("request_id", "in", batch)
      .execute();
    for (const row of rows) bookers.set(row.request_id, row.session_id);
  }
  return bookers;
}

/** `events` without the requests that are booked already, or that come earlier among them. */
export async function withoutBooked<Event extends SessionEvent>(
  db: Db,
  owner: Owned,
  events: Event[],
): Promise<Event[]> {
  const booked = new Set((await bookersOf(db, owner, requestIdsIn(events))).keys());
  return events.filter((event: SessionEvent) => {
    if (event.type !== "usage" || !event.requestId) return true;
    return !booked.has(event.requestId) && booked.add(event.requestId);
  });
}
