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

  const meetings = meetingsOf(
    terms.filter((term) => frequency(term) > 0),
    frequency,
    collection.size,
    count,
  );
  const met = await collection.find(meetings);
  const promise = new Map<number, number>();
  for (const [term, listed] of holders) {
    const weight = rarity(term) * (query.terms.get(term) ?? 0);
    const keys =
      listed.length < LISTED
        ? listed
        : new Set(
            listed.slice(0, count).concat(...met.filter((_, index) => meetings[index]?.all.includes(term))),
          );
    for (const key of keys) promise.set(key, (promise.get(key) ?? 0) + weight);
  }
  return { keys: best(promise, count), rarity };
}

/** A list that was cut off is completed where it matters: for the documents that have other terms too. */
function meetingsOf(
  terms: string[],
  frequency: (term: string) => number,
  size: number,
  count: number,
): Filter[] {
  const cutOff = terms.filter((term) => frequency(term) >= LISTED);
  if (cutOff.length === 0 || terms.length === 1) return [];
  const telling = terms.filter((term) => frequency(term) <= Math.max(LISTED, TELLING_SHARE * size));
  const withTelling = cutOff
    .filter((term) => frequency(term) <= NEGLIGIBLE_SHARE * size)
    .map((term) => ({ ...having(term), any: telling.filter((other) => other !== term) }))
    .filter(({ any }) => any.length > 0);
  // Three telling terms single a document out. Fewer need the help of all the rest.
  return telling.length >= 3 ? withTelling : [...withTelling, { ...having(...terms), limit: count }];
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

function rarityIn(size: number, frequency: (term: string) => number): Rarity {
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
