import type { Services } from "../store/services.ts";
import { parseQuery, type Query } from "../store/text/query.ts";
import type { Passage, Ranked } from "../store/text/rank.ts";
import { searchText } from "../store/text/search.ts";
import { itemOf } from "../store/text/text-index.ts";
import { liftNeighbours } from "./neighbours.ts";
import { memoriesBy, type Stored } from "./read.ts";
import type { Scope } from "./scopes.ts";

const CANDIDATES = 50;
/** How many of the best matches are compared with each other. */
const NEIGHBOURHOOD = 20;

/** A match that scores less than this share of the best one's score is not worth sending beside it. */
const SHARE_OF_BEST = 0.4;
/** The floor. A term that no other memory has is worth about 0.7 of evidence. */
const ENOUGH = { overlap: 0.125, coverage: 0.35, evidence: 1.2 };
/** A longer memory has room for a word that any prompt might share by chance. In terms. */
const SHORT_MEMORY = 12;

async function matchesIn(services: Services, scopes: Scope[], query: Query, limit: number) {
  const ranked = await searchText(services.store, {
    corpus: "memory",
    groups: scopes,
    query,
    candidates: Math.max(CANDIDATES, limit),
    async load(keys) {
      const found = await memoriesBy(services, scopes, "id", keys.map(itemOf));
      return found.map((memory) => ({ text: memory.text, at: memory.created_at, memory }));
    },
  });
  return [...liftNeighbours(ranked.slice(0, NEIGHBOURHOOD)), ...ranked.slice(NEIGHBOURHOOD)].slice(0, limit);
}

/** The best matches for words that someone is looking for, however weak. */
export async function searchMemories(
  services: Services,
  scopes: Scope[],
  text: string,
  limit: number,
): Promise<Stored[]> {
  return (await matchesIn(services, scopes, parseQuery(text), limit)).map(({ item }) => item.memory);
}

/** The memories that have enough in common with a prompt to be sent without being asked for. */
export async function relevantMemories(
  services: Services,
  scopes: Scope[],
  prompt: string,
  limit: number,
): Promise<Stored[]> {
  const query = parseQuery(prompt);
  if (query.onlyStopWords) return [];
  const matches = await matchesIn(services, scopes, query, limit);
  const bar = SHARE_OF_BEST * (matches[0]?.score ?? 0);
  return matches
    .filter((match) => match.score >= bar && clearsFloor(query, match))
    .map(({ item }) => item.memory);
}

/** It shares enough words for the lengths of the two, or has what is telling in the prompt, or several rare words. */
function clearsFloor(query: Query, { words, length, coverage, evidence }: Ranked<Passage>): boolean {
  const overlap = words > 1 || length <= SHORT_MEMORY ? words / Math.sqrt(query.words.length * length) : 0;
  return overlap >= ENOUGH.overlap || coverage >= ENOUGH.coverage || evidence >= ENOUGH.evidence;
}
