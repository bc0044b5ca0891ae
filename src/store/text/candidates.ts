import type { Query } from "./query.ts";
import type { Filter } from "./text-index.ts";

/** The documents that a caller may see. Nothing outside them takes part, in statistics either. */
export interface Collection {
  size: number;
  find(filters: Filter[]): Promise<number[][]>;
}

/** How much finding a term says: 1 for a term that no document has, and near 0 for one that all have. */
export type Rarity = (term: string) => number;

/** No more than this many documents are listed for a term, so that a common word costs no more than a rare. */
const LISTED = 1000;
/** Two terms that are each in less than this share of documents seldom meet by chance. */
const TELLING_SHARE = 0.05;
/** A term in more than this share of documents hardly changes their order. */
const NEGLIGIBLE_SHARE = 0.2;
/** A few documents say little about a language, so they count as part of a somewhat larger collection. */
const UNSEEN_DOCUMENTS = 50;

const having = (...all: string[]): Filter => ({ all, any: [], limit: LISTED });

/** The keys of the `count` documents whose terms promise most, found without reading any text. */
export async function findCandidates(collection: Collection, query: Query, count: number) {
  const terms = [...query.terms.keys()];
  const lists = await collection.find(terms.map((term) => having(term)));
  const holders = new Map(terms.map((term, index) => [term, lists[index] ?? []]));
  const frequencies = await frequenciesOf(collection, holders);
  const frequency = (term: string) => frequencies.get(term) ?? 0;
  const rarity = rarityIn(collection.size, frequency);

  // A list that was cut off is completed where it matters: for the documents that have other terms too.
  const cutOff = terms.filter((term) => frequency(term) >= LISTED);
  const present = terms.filter((term) => frequency(term) > 0);
  const telling = present.filter(
    (term) => frequency(term) <= Math.max(LISTED, TELLING_SHARE * collection.size),
  );
  const meetings = cutOff
    .filter((term) => frequency(term) <= NEGLIGIBLE_SHARE * collection.size)
    .map((term) => ({ ...having(term), any: telling.filter((other) => other !== term) }))
    .filter(({ any }) => any.length > 0);
  if (cutOff.length > 0 && present.length > 1) meetings.push({ ...having(...present), limit: count });
  const met = await collection.find(meetings);
  for (const [index, { all }] of meetings.entries())
    for (const term of all) holders.get(term)?.push(...(met[index] ?? []));

  const promise = new Map<number, number>();
  for (const [term, keys] of holders) {
    const weight = rarity(term) * (query.terms.get(term) ?? 0);
    for (const key of new Set(keys)) promise.set(key, (promise.get(key) ?? 0) + weight);
  }
  return { keys: best(promise, count), rarity };
}

/** How many documents have each term. For a list that was cut off, the latest documents are a sample. */
async function frequenciesOf(collection: Collection, holders: Map<string, number[]>) {
  const anyCutOff = [...holders.values()].some((keys) => keys.length === LISTED);
  const [sample = []] = anyCutOff ? await collection.find([having()]) : [];
  const oldest = sample.at(-1) ?? 0;
  const estimate = (keys: number[]) =>
    Math.max(LISTED, (collection.size * keys.filter((key) => key >= oldest).length) / LISTED);
  return new Map(
    [...holders].map(([term, keys]) => [term, keys.length < LISTED ? keys.length : estimate(keys)]),
  );
}

export function rarityIn(size: number, frequency: (term: string) => number): Rarity {
  const inverse = (documents: number) => Math.log((size + UNSEEN_DOCUMENTS) / (documents + 0.5));
  return (term) => (inverse(Math.min(frequency(term), size)) / inverse(0)) ** 1.5;
}

/** Thousands of documents often tie, and sorting bare numbers to find the bar is the quick way past them. */
function best(scores: Map<number, number>, count: number): number[] {
  const bar = Float64Array.from(scores.values()).sort().at(-count) ?? 0;
  const passing: [key: number, score: number][] = [];
  scores.forEach((score, key) => {
    if (score >= bar) passing.push([key, score]);
  });
  passing.sort((a, b) => b[1] - a[1] || b[0] - a[0]);
  return passing.slice(0, count).map(([key]) => key);
}
