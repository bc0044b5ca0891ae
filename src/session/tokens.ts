import { checkChoice } from "../core/options.ts";
import { report } from "../ledger/report.ts";
import { GROUPINGS, type LedgerQuery, type LedgerReport } from "../ledger/types.ts";
import { ownerOf, type Services } from "../store/services.ts";
import { findSession } from "./find.ts";

/** The caller's spend. By user, the owner of a team's database gets everyone's. */
export async function reportTokens(services: Services, query: LedgerQuery = {}): Promise<LedgerReport> {
  checkChoice("grouping", query.by, GROUPINGS);
  const session = query.session === undefined ? undefined : await findSession(services, query.session);
  const whose = (query.by === "user" && services.overseen) || ownerOf(services.caller);
  return report(services.store.db, session ? { session_id: session.id } : whose, query);
}
