import type { Store } from "../store.ts";
import { findCandidates } from "./candidates.ts";
import type { Query } from "./query.ts";
import { type Passage, type Ranked, rank, sum } from "./rank.ts";
import type { Corpus, Filter } from "./text-index.ts";

const MOST_CANDIDATES = 3000;

interface Search<Item> {
  corpus: Corpus;
  /** What the caller may see, with the number of documents in each. */
  groups: { id: number; size: number }[];
  query: Query;
  /** How many documents to read and rank. */
  candidates: number;
  load(keys: number[]): Promise<Item[]>;
}

/** The documents that match a query, best first. */
export async function searchText<Item extends Passage>(
  { db, text }: Store,
  { corpus, groups, query, candidates, load }: Search<Item>,
): Promise<Ranked<Item>[]> {
  const size = sum(groups.map((group) => group.size));
  if (size === 0 || query.words.length === 0) return [];
  const ids = groups.map(({ id }) => id);
  const find = (filters: Filter[]) => text.find(db, corpus, ids, filters);
  const { keys, rarity } = await findCandidates({ size, find }, query, Math.min(candidates, MOST_CANDIDATES));
  return keys.length === 0 ? [] : rank(query, rarity, await load(keys));
}
