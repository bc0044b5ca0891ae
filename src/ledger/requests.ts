import type { SessionEvent } from "../core/events.ts";
import type { Owned } from "../store/schema.ts";
import { batches, type Db } from "../store/store.ts";

export const requestIdsIn = (events: SessionEvent[]): string[] =>
  events.flatMap((event) => (event.type === "usage" && event.requestId) || []);

/** `events` without the requests that are booked already, or that come earlier among them. */
export async function withoutBooked<Event extends SessionEvent>(
  db: Db,
  owner: Owned,
  events: Event[],
): Promise<Event[]> {
  const booked = new Set<string>();
  for (const batch of batches(requestIdsIn(events))) {
    const rows = await db
      .selectFrom("requests")
      .select("request_id")
      .where((row) => row.and(owner))
      .where("request_id", "in", batch)
      .execute();
    for (const row of rows) booked.add(row.request_id);
  }
  return events.filter((event: SessionEvent) => {
    if (event.type !== "usage" || !event.requestId) return true;
    return !booked.has(event.requestId) && booked.add(event.requestId);
  });
}
