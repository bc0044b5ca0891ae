import { bestFirst, type Passage, type Ranked, sum } from "../store/text/rank.ts";
import { termsOf } from "../store/text/terms.ts";

const LEADERS = 3;
const PULL = 2;
/** What a leader gets in place of its likeness to itself, which would put it out of reach. */
const OWN_LIKENESS = 0.3;
/** Memories written within days of each other tend to be about the same piece of work. */
const SAME_TIME_LIKENESS = 0.2;
const SAME_TIME_MS = 3 * 24 * 60 * 60 * 1000;

type Vector = Map<string, number>;

/** Lifts the matches that resemble the best ones: they are on the same subject, in words the query lacks. */
export function liftNeighbours<Item extends Passage>(ranked: Ranked<Item>[]): Ranked<Item>[] {
  const counted = ranked.map((match) => ({ match, counts: tally(tellingTerms(match.item.text)) }));
  const holders = tally(counted.flatMap(({ counts }) => [...counts.keys()]));
  const rarity = (term: string) => Math.log(1 + ranked.length / (holders.get(term) ?? 1));
  const placed = counted.map(({ match, counts }) => ({ match, vector: unitVector(counts, rarity) }));
  const leaders = placed.slice(0, LEADERS);
  return placed
    .map(({ match, vector }) => {
      const pulls = leaders.map((leader) => {
        const inWords = leader.match === match ? OWN_LIKENESS : dot(vector, leader.vector);
        const inTime = Math.exp(-Math.abs(match.item.at - leader.match.item.at) / SAME_TIME_MS);
        return leader.match.score * (inWords + SAME_TIME_LIKENESS * inTime);
      });
      return { ...match, score: match.score + (PULL * sum(pulls)) / LEADERS };
    })
    .sort(bestFirst);
}

const tellingTerms = (text: string): string[] =>
  termsOf(text).flatMap(({ term, kind }) => (kind === "stop" ? [] : term));

function tally(terms: string[]): Vector {
  const counts: Vector = new Map();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

function unitVector(counts: Vector, rarity: (term: string) => number): Vector {
  const vector: Vector = new Map();
  for (const [term, count] of counts) vector.set(term, rarity(term) * (1 + Math.log(count)));
  const length = Math.sqrt(dot(vector, vector));
  for (const [term, weight] of vector) vector.set(term, weight / length);
  return vector;
}

function dot(a: Vector, b: Vector): number {
  let total = 0;
  for (const [term, weight] of a) total += weight * (b.get(term) ?? 0);
  return total;
}
