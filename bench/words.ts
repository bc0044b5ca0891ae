import { createHash } from "node:crypto";

const SYLLABLES = [..."bcdfghklmnprstvz"].flatMap((consonant) =>
  [..."aeiou"].map((vowel) => consonant + vowel),
);
const VOCABULARY = 50_000;

/** The word at this rank, counting from 0. The commonest are the shortest, as in real text. */
export function wordAt(rank: number): string {
  const rest = Math.floor(rank / SYLLABLES.length);
  return SYLLABLES[rank % SYLLABLES.length] + (rest > 0 ? wordAt(rest - 1) : "");
}

const WORDS = Array.from({ length: VOCABULARY }, (_, rank) => wordAt(rank));

/** Made-up text whose words follow a Zipf curve. The same seed gives the same text. */
export function zipfText(seed: number | string) {
  let state = createHash("sha256").update(String(seed)).digest().readUInt32BE();
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const between = (least: number, most: number) => least + Math.floor(random() * (most - least + 1));
  // A log-uniform rank has a chance in inverse proportion to itself.
  const word = () => WORDS[Math.floor(VOCABULARY ** random()) - 1];
  const sentence = (least: number, most = least) =>
    Array.from({ length: between(least, most) }, word).join(" ");
  return { random, between, word, sentence };
}

/** Source files for a repository, twenty to a folder. */
export function sourceFiles(count: number, seed: number) {
  const text = zipfText(seed);
  const file = (n: number) => [
    `src/part-${Math.floor(n / 20)}/file-${n}.ts`,
    `// ${text.sentence(50, 800)}\n`,
  ];
  return Object.fromEntries(Array.from({ length: count }, (_, n) => file(n)));
}
