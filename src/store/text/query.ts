import { termsOf } from "./terms.ts";
import type { Token } from "./words.ts";

/** A word to look for. A text has it if it has the term, or all the parts of an identifier. */
export interface Wanted {
  term: string;
  parts: string[];
}

export interface Query {
  text: string;
  /** In the order they were written, each once. */
  words: Wanted[];
  /** Every term of `words`, with how much it counts. */
  terms: Map<string, number>;
  /** The text has nothing but words such as "the" and "not", so those are what is looked for. */
  onlyStopWords: boolean;
}

const PART_WEIGHT = 0.5;
const MOST_WORDS = 32;
const MOST_CHARACTERS = 4000;

/** Any text is a query: there is no syntax. Of a long one only the ends count, where a request stands. */
export function parseQuery(whole: string): Query {
  const half = MOST_CHARACTERS / 2;
  const text =
    whole.length > MOST_CHARACTERS ? `${whole.slice(0, half)} ${whole.slice(-half)}` : whole.trim();
  const tokens = termsOf(text).filter(({ kind }) => kind !== "letter");
  const telling = tokens.filter(({ kind }) => kind !== "stop");
  const words = wantedIn(telling.length > 0 ? telling : tokens);
  if (words.length > MOST_WORDS) words.splice(MOST_WORDS / 2, words.length - MOST_WORDS);
  const terms = new Map([
    ...words.flatMap(({ parts }) => parts.map((part) => [part, PART_WEIGHT] as const)),
    ...words.map(({ term }) => [term, 1] as const),
  ]);
  return { text, words, terms, onlyStopWords: telling.length === 0 };
}

function wantedIn(tokens: Pick<Token, "term" | "kind">[]): Wanted[] {
  const words: Wanted[] = [];
  for (const { term, kind } of tokens) {
    if (kind === "part") words.at(-1)?.parts.push(term);
    else words.push({ term, parts: [] });
  }
  return [...new Map(words.map((word) => [word.term, word])).values()];
}
