import { bookersOf, requestIdsIn } from "../../ledger/requests.ts";
import { heldInTenant } from "../../store/postgres/held-digests.ts";
import { ownerOf, type Services } from "../../store/services.ts";
import { batches, type Db } from "../../store/store.ts";
import type { Link } from "../chain.ts";
import { ownSessions } from "../find.ts";
import type { SessionLog } from "../log.ts";
import { eventOf } from "../read.ts";

/** The caller's sessions that began as the same record. A digest is salted, so no other shares one. */
async function copiesOf(services: Services, tx: Db, first: string): Promise<number[]> {
  const rows = await ownSessions(services, tx)
    .innerJoin("events", "events.session_id", "sessions.id")
    .select("sessions.id")
    .where((row) => row.and({ "events.seq": 1, "events.digest": first }))
    .execute();
  return rows.map(({ id }) => id);
}

/**
 * The requests that another session has in the ledger: a copy of the record whose `first` digest this is, a
 * colleague's too, or one that knows the request's id.
 */
export async function bookedElsewhere(
  tx: Db,
  log: SessionLog,
  first: string,
  page: Link[],
): Promise<Set<Link>> {
  const requests = page.filter(({ type, payload }) => type === "usage" && payload !== null);
  const digests = await digestsIn(tx, await copiesOf(log.services, tx, first), requests);
  if (log.services.store.dialect === "postgres")
    for (const digest of await heldInTenant(tx, first, requests)) digests.add(digest);
  const idsIn = (link: Link) => requestIdsIn([eventOf(link) ?? []].flat());
  const bookers = await bookersOf(tx, ownerOf(log.services.caller), requests.flatMap(idsIn));
  const isAnothers = (id: string) => bookers.has(id) && bookers.get(id) !== log.session.id;
  return new Set(requests.filter((link) => digests.has(link.digest) || idsIn(link).some(isAnothers)));
}

async function digestsIn(tx: Db, copies: number[], requests: Link[]): Promise<Set<string>> {
  const digests = new Set<string>();
  for (const batch of copies.length > 0 ? batches(requests.map(({ seq }) => seq)) : []) {
    const rows = await tx
      .selectFrom("events")
      .select("digest")
      .where("session_id", "in", copies)
      .where("seq", "in", batch)
      .where("payload", "is not", null)
      .execute();
    for (const { digest } of rows) digests.add(digest);
  }
  return digests;
}
