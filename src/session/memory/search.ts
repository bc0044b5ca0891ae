import { resumeCommand } from "../../core/shell.ts";
import { holds } from "../../memory/lanes.ts";
import type { SearchHit, SearchOptions } from "../../memory/types.ts";
import type { Services } from "../../store/services.ts";
import { batches, type Db } from "../../store/store.ts";
import { parseQuery, type Query } from "../../store/text/query.ts";
import { searchText } from "../../store/text/search.ts";
import { snippetOf } from "../../store/text/snippet.ts";
import { groupOf, itemOf } from "../../store/text/text-index.ts";
import { findSession, holdsRoles, ownSessions, type Session } from "../find.ts";
import { eventOf } from "../read.ts";
import { searchable } from "./indexing.ts";
import { type Agent, lanesOfRecord } from "./lanes.ts";

const SNIPPET_LENGTH = 140;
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
  const open = all.filter((one) => holdsRoles(services, one));
  return searchIn(services, open, { text, limit, snippetLength: SNIPPET_LENGTH, leastCoverage: 0.5 });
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
  return searchIn(services, open, {
    text,
    limit,
    snippetLength: 4 * SNIPPET_LENGTH,
    leastCoverage: 0,
    running,
  });
}

interface Request {
  text: string;
  limit: number;
  snippetLength: number;
  /** Where no turn has every word, one must have more than this share of them. */
  leastCoverage: number;
  /** The turn that is asking, whose own prompt would be the best match. */
  running?: string;
}

async function searchIn(services: Services, sessions: Searched[], request: Request): Promise<SearchHit[]> {
  const query = parseQuery(request.text);
  const best = await bestOfEachTurn(services, sessions, query, request);
  const names = new Map(sessions.map(({ id, name }) => [id, name]));
  return best.map(({ item: { sessionId, turn, kind, at, text }, matches }) => {
    const session = names.get(sessionId) ?? "";
    const snippet = snippetOf(text, matches, request.snippetLength);
    return {
      session,
      turn,
      kind,
      at: new Date(at).toISOString(),
      ...snippet,
      resume: resumeCommand(session),
    };
  });
}

/** One turn can hold most of the matches, so this reads more of them until it has enough turns, or all. */
async function bestOfEachTurn(
  { store }: Services,
  sessions: Searched[],
  query: Query,
  { limit, leastCoverage, running }: Request,
) {
  const groups = sessions.map(({ id, last_seq }) => ({ id, size: last_seq }));
  const load = (keys: number[]) => passagesAt(store.db, keys);
  for (let candidates = Math.max(FEWEST_CANDIDATES, 2 * limit); ; candidates *= 4) {
    const read = await searchText(store, { corpus: "event", groups, query, candidates, load });
    const ranked = read.filter(({ item }) => item.place !== running);
    const whole = ranked.filter(({ coverage }) => coverage === 1);
    const matches = whole.length > 0 ? whole : ranked.filter(({ coverage }) => coverage > leastCoverage);
    const best = matches.filter(
      (match) => match === matches.find(({ item }) => item.place === match.item.place),
    );
    const mayBeMore = read.length === candidates && matches.length === ranked.length;
    if (best.length >= limit || !mayBeMore) return best.slice(0, limit);
  }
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
