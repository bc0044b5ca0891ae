import type { Rarity } from "./candidates.ts";
import type { Query, Wanted } from "./query.ts";
import { eachToken } from "./terms.ts";
import type { Token } from "./words.ts";

export interface Passage {
  text: string;
  /** Of two that score the same, the later comes first. */
  at: number;
}

export interface Ranked<Item extends Passage> {
  item: Item;
  /** The query's terms, where they stand in it. */
  matches: Token[];
  /** In terms. */
  length: number;
  score: number;
  /** How many of the query's words it has. */
  words: number;
  /** The share of the query's words that it has, each weighed by its rarity. */
  coverage: number;
  /** The sum of the rarities of the query's terms that it has. */
  evidence: number;
}

// BM25's k1 and b.
const SATURATION = 1.8;
const LENGTH_WEIGHT = 0.8;
/** Neighbours in the query count for more when they are within `NEAR` terms of each other in the text. */
const NEAR = 3;
const NEAR_BONUS = 0.3;
const LITERAL_FACTOR = 1.5;

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export const bestFirst = <Item extends Passage>(a: Ranked<Item>, b: Ranked<Item>): number =>
  b.score - a.score || b.item.at - a.item.at;

/** Orders candidates by BM25, with more for words that stand together and for the query as it was typed. */
export function rank<Item extends Passage>(query: Query, rarity: Rarity, items: Item[]): Ranked<Item>[] {
  const texts = items.map((item) => ({ item, ...read(item.text, query) }));
  const meanLength = sum(texts.map(({ length }) => length)) / texts.length;
  const weights = new Map([...query.terms].map(([term, weight]) => [term, weight * rarity(term)]));
  const weigh = (words: Wanted[]) => sum(words.map(({ term }) => rarity(term)));
  const literal = query.text.toLowerCase();

  return texts
    .map(({ item, matches, places, length }) => {
      const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length) / meanLength);
      let score = 0;
      let evidence = 0;
      for (const [term, { size }] of places) {
        const weight = weights.get(term) ?? 0;
        score += (weight * size * (SATURATION + 1)) / (size + damping);
        evidence += weight;
      }
      for (const [index, word] of query.words.entries()) {
        const next = query.words[index + 1];
        if (next && areNear(places.get(word.term), places.get(next.term)))
          score += NEAR_BONUS * weigh([word, next]);
      }
      if (item.text.toLowerCase().includes(literal)) score *= LITERAL_FACTOR;
      const has = ({ term, parts }: Wanted) =>
        places.has(term) || (parts.length > 0 && parts.every((part) => places.has(part)));
      const found = query.words.filter(has);
      return {
        item,
        matches,
        length,
        score,
        evidence,
        words: found.length,
        coverage: weigh(found) / weigh(query.words),
      };
    })
    .filter(({ score }) => score > 0)
    .sort(bestFirst);
}

/** Finds the query's terms in a text. Stop words count for neither length nor distance, unless it asks for them. */
function read(text: string, query: Query) {
  const matches: Token[] = [];
  const places = new Map<string, Set<number>>();
  let length = 0;
  eachToken(text, ({ term, kind, start, end }, offset) => {
    if (kind === "stop" && !query.onlyStopWords) return;
    length++;
    if (!query.terms.has(term)) return;
    matches.push({ term, kind, start: offset + start, end: offset + end });
    places.set(term, (places.get(term) ?? new Set<number>()).add(length));
  });
  return { matches, places, length };
}

function areNear(first = new Set<number>(), second = new Set<number>()): boolean {
  for (const place of first)
    for (let gap = 1; gap <= NEAR; gap++) if (second.has(place + gap) || second.has(place - gap)) return true;
  return false;
}
