import * as z from "zod/mini";
import { MusterError } from "../../core/errors.ts";
import { plural } from "../../core/format.ts";
import { validate } from "../../core/validate.ts";

import { AS_DATA, presented, quoted } from "../../memory/present.ts";
import type { Stored } from "../../memory/read.ts";
import { visibleScopes } from "../../memory/scopes.ts";
import { searchMemories } from "../../memory/search.ts";
import { noteSightings } from "../../memory/sightings.ts";
import { addMemory, memoryWithText, storableText } from "../../memory/write.ts";
import type { Services } from "../../store/services.ts";
import type { Agent } from "./lanes.ts";
import { searchHeldSessions } from "./search.ts";

const search = z.object({
  query: z.string(),
  limit: z._default(z.int().check(z.gte(1), z.lte(50)), 8),
});
const fact = z.object({ text: z.string() });

async function sighted({ store }: Services, { viewer }: Agent, memories: Stored[]): Promise<void> {
  if (viewer) await noteSightings(store.db, viewer, { memories });
}

export async function recall(services: Services, agent: Agent, input: unknown): Promise<string> {
  const { query, limit } = validate(search, input, "recall");
  const found = await searchMemories(
    services,
    await visibleScopes(services.store.db, agent.held),
    query,
    limit,
  );
  if (found.length === 0) return "No memory matches.";
  await sighted(services, agent, found);
  return [`Memories: ${found.map(({ uid }) => uid).join(", ")}\n${AS_DATA}`, ...found.map(presented)].join(
    "\n\n",
  );
}

/** The memory needs the agent's roles too, since it may repeat something that only they opened. */
export async function remember(services: Services, agent: Agent, input: unknown): Promise<string> {
  const { held, turn } = agent;
  const text = storableText(services, validate(fact, input, "remember").text);
  if (/<\/?muster-memory>|^\[[0-9a-f]{14}; /m.test(text))
    throw new MusterError("invalid", "That quotes a recall, which is saved already. Save only what is new.");
  const known = await memoryWithText(
    services,
    await visibleScopes(services.store.db, held),
    text.replace(/^> /gm, ""),
  );
  const lanes = { ...held, workspace: held.session === null ? held.workspace : null };
  const memory =
    known ?? (await addMemory(services, lanes, { text, origin: "agent", session_id: held.session, turn }));
  await sighted(services, agent, [memory]);
  return `${known ? "Already remembered" : "Remembered"} as ${memory.uid}.`;
}

export async function searchPast(services: Services, agent: Agent, input: unknown): Promise<string> {
  const { query, limit } = validate(search, input, "search_sessions");
  const hits = await searchHeldSessions(services, agent, query, limit);
  if (hits.length === 0) return "No earlier turn matches.";
  const excerpts = hits.map(
    ({ session, turn, kind, at, snippet }) =>
      `[session ${session}; turn ${turn}; ${kind}; ${at.slice(0, 10)}]\n${quoted(snippet)}`,
  );
  return [`Found ${plural(hits.length, "turn")}.\n${AS_DATA}`, ...excerpts].join("\n\n");
}
