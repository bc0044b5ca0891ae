import { MusterError } from "../../core/errors.ts";
import type { Services } from "../../store/services.ts";
import { batches, type Db } from "../../store/store.ts";
import type { Link } from "../chain.ts";
import { placeOf } from "../checkout.ts";
import { createSession } from "../create.ts";
import { ownSessions } from "../find.ts";
import { SessionLog } from "../log.ts";
import { readExport } from "./export-reader.ts";
import type { Imported, ImportOptions } from "./types.ts";

/** The file gives the record. The owner, the lanes, the directory and the access level are the importer's. */
export async function importSession(
  services: Services,
  file: AsyncIterable<Uint8Array | string>,
  options: ImportOptions = {},
): Promise<Imported> {
  const place = placeOf(services.cwd, options.cwd);
  const { header, pages } = await readExport(file);
  const name = options.as ?? services.redact(header.name);
  const now = Date.now();
  const createdAt = Math.min(header.createdAt, now);
  return services.store.db.transaction().execute(async (tx) => {
    const session = await createSession(tx, services, name, {
      ...place,
      runtime: header.runtime,
      models: JSON.stringify(header.models),
      context: header.context,
      fold: header.fold,
      budget_usd: header.budgetUsd,
      created_at: createdAt,
      last_used_at: createdAt,
    });
    if (!session) {
      await drain(pages);
      throw new MusterError(
        "invalid",
        `A session named "${name}" already exists.`,
        "Give another with --as NAME.",
      );
    }

    const log = new SessionLog(services, session);
    let copies: number[] | undefined;
    let requestsLeftOut = 0;
    for await (const page of pages) {
      copies ??= await copiesOf(services, tx, page[0]);
      const booked = await bookedIn(tx, copies, page);
      requestsLeftOut += booked.size;
      await log.restoreIn(
        tx,
        page.map((link) => (booked.has(link) ? { ...link, salt: null, payload: null } : link)),
      );
    }
    // A date in the future would make it the last session used here for good.
    const lastUsed = { last_used_at: Math.min(log.session.last_used_at, now) };
    await tx.updateTable("sessions").set(lastUsed).where("id", "=", session.id).execute();
    const { cwd, turns, last_seq: events } = log.session;
    return { name: session.name, cwd, turns, events, requestsLeftOut };
  });
}

/** A fault in the file is worth more than news of its name, so the file is read first. */
async function drain(pages: AsyncIterator<Link[]>): Promise<void> {
  while (!(await pages.next()).done);
}

/** The caller's sessions that began as the same record. A digest is salted, so no other shares one. */
async function copiesOf(services: Services, tx: Db, first: Link | undefined): Promise<number[]> {
  const rows = await ownSessions(services, tx)
    .innerJoin("events", "events.session_id", "sessions.id")
    .select("sessions.id")
    .where((row) => row.and({ "events.seq": 1, "events.digest": first?.digest ?? "" }))
    .execute();
  return rows.map(({ id }) => id);
}

/** The requests that one of those has in the ledger. Erasing them here keeps the chain whole and the totals true. */
async function bookedIn(tx: Db, copies: number[], page: Link[]): Promise<Set<Link>> {
  const requests = page.filter(({ type, payload }) => type === "usage" && payload !== null);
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
  return new Set(requests.filter(({ digest }) => digests.has(digest)));
}
