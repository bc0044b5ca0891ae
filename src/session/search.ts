import { resumeCommand } from "../core/shell.ts";
import { holds } from "../memory/lanes.ts";
import type { SearchHit, SearchOptions } from "../memory/types.ts";
import type { Services } from "../store/services.ts";
import { batches, type Db } from "../store/store.ts";
import { parseQuery } from "../store/text/query.ts";
import { searchText } from "../store/text/search.ts";
import { snippetOf } from "../store/text/snippet.ts";
import { groupOf, itemOf } from "../store/text/text-index.ts";
import { findSession, ownSessions, type Session } from "./find.ts";
import { searchable } from "./indexing.ts";
import { type Agent, heldBySession, lanesOfRecord } from "./lanes.ts";
import { eventOf } from "./read.ts";

const SNIPPET_LENGTH = 140;
/** A turn often has a word in its prompt, a command and the reply, and counts once. */
const CANDIDATES_PER_HIT = 3;
const FEWEST_CANDIDATES = 30;

type Searched = Pick<Session, "id" | "name" | "last_seq">;

const sessionsToSearch = (services: Services) =>
  ownSessions(services).select(["id", "name", "last_seq", "workspace", "roles"]);

/** A person's search: their sessions in every workspace, short of those that need a role they lack. */
export async function searchSessions(
  services: Services,
  text: string,
  { session, limit = 20 }: SearchOptions = {},
): Promise<SearchHit[]> {
  const all =
    session === undefined
      ? await sessionsToSearch(services).execute()
      : [await findSession(services, session)];
  const open = all.filter((one) => holds(heldBySession(services, one), lanesOfRecord(services, one)));
  return searchIn(services, open, { text, limit, length: SNIPPET_LENGTH });
}

/** An agent's search: the sessions whose lanes it holds, which are its user's, in its own workspace. */
export async function searchHeldSessions(
  services: Services,
  { held, turn }: Agent,
  text: string,
  limit: number,
) {
  const all = await sessionsToSearch(services).where("workspace", "=", held.workspace).execute();
  const open = all.filter((one) => holds(held, lanesOfRecord(services, one)));
  const running = `${held.session}:${turn}`;
  return searchIn(services, open, { text, limit, length: 4 * SNIPPET_LENGTH, running });
}

interface Request {
  text: string;
  limit: number;
  /** Of a snippet. */
  length: number;
  /** The turn that is asking, whose own prompt would be the best match. */
  running?: string;
}

/** The turns that have every word. Failing those, the turns that have the greater part of them. */
async function searchIn(
  services: Services,
  sessions: Searched[],
  { text, limit, length, running }: Request,
): Promise<SearchHit[]> {
  const query = parseQuery(text);
  const ranked = await searchText(services.store, {
    corpus: "event",
    groups: sessions.map(({ id, last_seq }) => ({ id, size: last_seq })),
    query,
    candidates: Math.max(FEWEST_CANDIDATES, CANDIDATES_PER_HIT * limit),
    load: async (keys) =>
      (await passagesAt(services.store.db, keys)).filter(({ place }) => place !== running),
  });
  const whole = ranked.filter(({ coverage }) => coverage === 1);
  const turns = new Map<string, SearchHit>();
  for (const { item, tokens } of whole.length > 0 ? whole : ranked.filter(({ coverage }) => coverage > 0.5)) {
    const session = sessions.find(({ id }) => id === item.sessionId)?.name;
    if (session === undefined || turns.has(item.place)) continue;
    const { turn, kind, at } = item;
    const snippet = snippetOf(item.text, tokens, query, length);
    turns.set(item.place, {
      session,
      turn,
      kind,
      at: new Date(at).toISOString(),
      ...snippet,
      resume: resumeCommand(session),
    });
    if (turns.size === limit) break;
  }
  return [...turns.values()];
}

async function passagesAt(db: Db, keys: number[]) {
  const pages = [...batches(keys, 200)].map((batch) =>
    db
      .selectFrom("events")
      .select(["session_id", "seq", "turn", "type", "at", "payload"])
      .where((row) => row.or(batch.map((key) => row.and({ session_id: groupOf(key), seq: itemOf(key) }))))
      .execute(),
  );
  return (await Promise.all(pages)).flat().flatMap((row) => {
    const event = eventOf(row);
    const found = event && searchable(event);
    const { session_id: sessionId, turn, at } = row;
    return found ? { ...found, sessionId, turn, at, place: `${sessionId}:${turn}` } : [];
  });
}
