import type { Services } from "../../store/services.ts";
import type { Link } from "../chain.ts";
import { findSession, modelsOf } from "../find.ts";
import { linkPages } from "../read.ts";
import { closingFor, FORMAT, VERSION } from "./format.ts";
import type { Header } from "./schema.ts";

/** The record as it stands now, even if a turn goes on adding to it. */
export async function* exportSession(services: Services, name: string): AsyncGenerator<string> {
  const session = await findSession(services, name);
  const header: Header = {
    format: FORMAT,
    version: VERSION,
    name: session.name,
    cwd: session.cwd,
    createdAt: session.created_at,
    runtime: session.runtime,
    models: modelsOf(session),
    context: session.context,
    fold: session.fold,
    budgetUsd: session.budget_usd,
  };
  yield line(JSON.stringify(header));
  let erased = 0;
  for await (const page of linkPages(services.store.db, session.id, session.last_seq)) {
    erased += page.filter(({ payload }) => payload === null).length;
    yield page.map(eventLine).join("");
  }
  yield line(JSON.stringify(closingFor(header, { events: session.last_seq, erased, head: session.head })));
}

/** The payload is JSON already, and goes in as it is. */
const eventLine = ({ payload, ...link }: Link): string =>
  line(`${JSON.stringify(link).slice(0, -1)},"payload":${payload}}`);

/** JSON allows these two raw, and many readers of lines split at them. */
const line = (json: string): string =>
  `${json.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`;
