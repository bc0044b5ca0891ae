import { stopwords } from "@orama/stopwords/english";
import { stem } from "porter2";

/** A term, and the stretch of text that it came from. */
export interface Token {
  term: string;
  start: number;
  end: number;
  /**
   * A `stop` word, such as "the", says little. A `part` is one hump of an identifier. In a script written
   * without spaces each `letter` is a term, and each pair of neighbours counts as a `word`.
   */
  kind: "word" | "stop" | "part" | "letter";
}

const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}`;
const WORD = /[\p{L}\p{N}\p{M}]+|\p{Extended_Pictographic}/gu;
const RUN = new RegExp(String.raw`([${UNSPACED}]+)|[^${UNSPACED}\p{P}\p{Z}\p{Sm}]+`, "gu");
const HUMP = /(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})/;
const PLAIN = /^\w+$/;
const ACCENTS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|[\ufe00-\ufe0f]/g;
const LETTERS: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const STOP_WORDS = new Set(["a", ...stopwords.flatMap((word) => word.split("'"))]);
const LONGEST_TERM = 64;

function termOf(word: string): string {
  const lower = word.slice(0, LONGEST_TERM).toWellFormed().toLowerCase();
  const plain = lower.replace(/[ßæœøłđıς]/g, (letter) => LETTERS[letter] ?? letter);
  return /^[a-z]+$/.test(plain) ? stem(plain) : plain;
}

function spacedTokens(word: string, start: number): Token[] {
  const end = start + word.length;
  const kind = STOP_WORDS.has(word.toLowerCase()) ? "stop" : "word";
  const whole: Token = { term: termOf(word), start, end, kind };
  const parts = word.split(HUMP);
  // Random letters, as in base64, change case far more often than an identifier does.
  if (parts.length === 1 || parts.length > word.length / 2.5 || word.length > LONGEST_TERM) return [whole];
  return [whole, ...parts.map((part): Token => ({ term: termOf(part), start, end, kind: "part" }))];
}

/** Each character and each pair of neighbours, which together find any substring. */
function unspacedTokens(run: string, from: number): Token[] {
  const tokens: Token[] = [];
  let start = from;
  let previous = "";
  for (const letter of run) {
    const end = start + letter.length;
    if (previous) tokens.push({ term: previous + letter, start: start - previous.length, end, kind: "word" });
    tokens.push({ term: letter, start, end, kind: run === letter ? "word" : "letter" });
    previous = letter;
    start = end;
  }
  return tokens;
}

function foldedTokens(word: string, start: number): Token[] {
  const folded = word.normalize("NFKD").replace(ACCENTS, "").normalize("NFC");
  const tokens = [...folded.matchAll(RUN)].flatMap(({ 0: run, 1: unspaced, index }) =>
    unspaced ? unspacedTokens(run, start + index) : spacedTokens(run, start + index),
  );
  // Folding that changes the length loses the places within the word.
  return folded.length === word.length
    ? tokens
    : tokens.map((token) => ({ ...token, start, end: start + word.length }));
}

/** The terms of a run of characters that has no ASCII space or punctuation in it. */
export function analyse(run: string): Token[] {
  if (PLAIN.test(run)) return spacedTokens(run, 0);
  return [...run.matchAll(WORD)].flatMap(({ 0: word, index }) => foldedTokens(word, index));
}
