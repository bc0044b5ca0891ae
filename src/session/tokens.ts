import { checkChoice } from "../core/options.ts";
import { report } from "../ledger/report.ts";
import { GROUPINGS, type LedgerQuery, type LedgerReport } from "../ledger/types.ts";
import { ownerOf, type Services } from "../store/services.ts";
import { findSession } from "./find.ts";

/** The caller's spend. */
export async function reportTokens(services: Services, query: LedgerQuery = {}): Promise<LedgerReport> {
  checkChoice("grouping", query.by, GROUPINGS);
  const session = query.session === undefined ? undefined : await findSession(services, query.session);
  return report(services.store.db, session ? { session_id: session.id } : ownerOf(services.caller), query);
}
