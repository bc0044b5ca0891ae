import { analyse, type Token } from "./words.ts";

interface Analysed {
  run: string;
  tokens: Token[];
  terms: string;
  /** The last text that it was found in. */
  foundIn: number;
}

/** A power of two. */
const SLOTS = 1 << 17;
const LONGEST_CACHED = 64;
const IN_RUN = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[a-z\d]/i.test(String.fromCharCode(code))),
);

const cache = new Array<Analysed | undefined>(SLOTS);
let texts = 0;

/**
 * Visits each run of letters, digits and characters beyond ASCII. All that is adopted passes through here
 * and nearly every run has been seen before, so it finds them by hash, without cutting out a string.
 */
function scan(text: string, visit: (analysed: Analysed, start: number) => void): void {
  let start = 0;
  let hash = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0;
    if (code >= 128 || IN_RUN[code]) {
      hash = Math.imul(hash ^ code, 0x9e3779b1);
      continue;
    }
    if (at > start) visit(lookUp(text, start, at, (hash >>> 15) & (SLOTS - 1)), start);
    start = at + 1;
    hash = 0;
  }
}

function lookUp(text: string, start: number, end: number, slot: number): Analysed {
  const known = cache[slot];
  if (known?.run.length === end - start && text.startsWith(known.run, start)) return known;
  // A copy, because the engine would keep all of `text` alive behind a slice of it.
  const run = ` ${text.slice(start, end)}`.slice(1);
  const tokens = analyse(run);
  const analysed = { run, tokens, terms: tokens.map(({ term }) => term).join(" "), foundIn: 0 };
  if (run.length <= LONGEST_CACHED) cache[slot] = analysed;
  return analysed;
}

/** Visits the terms of `text` in order. A token's place counts from `offset`. */
export function eachToken(text: string, visit: (token: Token, offset: number) => void): void {
  scan(text, ({ tokens }, offset) => {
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
  const terms: string[] = [];
  const current = ++texts;
  scan(text, (analysed) => {
    if (analysed.foundIn !== current) terms.push(analysed.terms);
    analysed.foundIn = current;
  });
  return terms.join(" ");
}
