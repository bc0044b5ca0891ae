import { MusterError } from "../../core/errors.ts";
import type { Services } from "../../store/services.ts";
import type { Db } from "../../store/store.ts";
import { transact } from "../../store/transact.ts";
import type { Link } from "../chain.ts";
import { placeOf } from "../checkout.ts";
import { createSession } from "../create.ts";
import { SessionLog } from "../log.ts";
import { bookedElsewhere } from "./booked.ts";
import { readExport } from "./export-reader.ts";
import { spooled } from "./spool.ts";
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
  const fields = {
    ...place,
    runtime: header.runtime,
    models: JSON.stringify(header.models),
    context: header.context,
    fold: header.fold,
    budget_usd: header.budgetUsd,
    created_at: createdAt,
    last_used_at: createdAt,
  };

  const store = async (tx: Db, checked: AsyncIterable<Link[]>): Promise<Imported> => {
    const session = await createSession(tx, services, name, fields);
    if (!session)
      throw new MusterError(
        "invalid",
        `A session named "${name}" already exists.`,
        "Give another with --as NAME.",
      );
    const log = new SessionLog(services, session);
    const requestsLeftOut = await restore(tx, log, checked);
    // A date in the future would make it the last session used here for good.
    const lastUsed = { last_used_at: Math.min(log.session.last_used_at, now) };
    await tx.updateTable("sessions").set(lastUsed).where("id", "=", session.id).execute();
    const { cwd, turns, last_seq: events } = log.session;
    return { name: session.name, cwd, turns, events, requestsLeftOut };
  };
  // Other writers wait for the transaction, so it starts only when the whole file has arrived and is sound.
  return spooled(pages, services.home, (read) =>
    transact(services.store.db, (tx) => store(tx, read()), "read committed"),
  );
}

/** Requests that are booked already are erased, which keeps the chain whole and the totals true. Counts them. */
async function restore(tx: Db, log: SessionLog, pages: AsyncIterable<Link[]>): Promise<number> {
  let first: string | undefined;
  let erased = 0;
  for await (const page of pages) {
    first ??= page[0]?.digest ?? "";
    const booked = await bookedElsewhere(tx, log, first, page);
    erased += booked.size;
    await log.restoreIn(
      tx,
      page.map((link) => (booked.has(link) ? { ...link, salt: null, payload: null } : link)),
    );
  }
  return erased;
}
