import { RunCache } from "./run-cache.ts";
import { analyse, type Token } from "./words.ts";

const tokensByRun = new RunCache(analyse);
const termsByRun = new RunCache((run) =>
  analyse(run)
    .map(({ term }) => term)
    .join(" "),
);

/** Visits the terms of `text` in order. A token's place counts from `offset`. */
export function eachToken(text: string, visit: (token: Token, offset: number) => void): void {
  tokensByRun.scan(text, (tokens, offset) => {
    for (const token of tokens) visit(token, offset);
  });
}

/** The terms of `text` in order: stemmed, without case or accents, with identifiers and paths split. */
export function termsOf(text: string): Pick<Token, "term" | "kind">[] {
  const terms: Token[] = [];
  eachToken(text, (token) => terms.push(token));
  return terms;
}

/** The same terms as the index takes them: between spaces, and mostly once each. */
export function indexTerms(text: string): string {
  const all: string[] = [];
  termsByRun.scan(text, (terms, _start, repeats) => {
    if (!repeats) all.push(terms);
  });
  return all.join(" ");
}

/** A text to index under a key. */
export interface Passage {
  key: number;
  text: string;
}

/** The passages that have terms, as the index takes them. */
export const withTerms = (passages: Passage[]): { key: number; terms: string }[] =>
  passages.map(({ key, text }) => ({ key, terms: indexTerms(text) })).filter(({ terms }) => terms);
