import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Memories } from "../../src/index.ts";
import { PROJECT } from "../support/paths.ts";

/** Questions and evidence turns of LongMemEval (Wu et al., ICLR 2025; MIT). */
const DATA = join(PROJECT, "../shared/data/recall");

export const hasRecallData = existsSync(DATA);

const recordsIn = (name: string) =>
  readFileSync(join(DATA, `${name}.jsonl`), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;

/** The share of a question's evidence in the first five results. Ranking was tuned on every other question. */
export async function recallAtFive(memory: Memories, { dated }: { dated: boolean }) {
  const documents = recordsIn("documents");
  const lines = documents.map(({ text, date }) => JSON.stringify({ text, createdAt: dated ? date : null }));
  await memory.import(lines.join("\n"));
  const textOf = new Map(documents.map(({ id, text }) => [id, text.trim()]));
  const shares = [];
  for (const { query, relevant } of recordsIn("queries")) {
    const found = (await memory.search(query, { limit: 5 })).map(({ text }) => text);
    shares.push(mean(relevant.map((id) => Number(found.includes(textOf.get(id))))));
  }
  return { all: mean(shares), heldOut: mean(shares.filter((_, index) => index % 2 === 1)) };
}
