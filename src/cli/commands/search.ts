import type { Command } from "commander";
import { resumeCommand } from "../../core/shell.ts";
import { type Muster, MusterError, type SearchOptions } from "../../index.ts";
import { printResult, wholeNumber, withMuster } from "../invocation.ts";
import { oneLine } from "../output.ts";
import { type Hit, printHits } from "../search-printer.ts";

export function define(search: Command): void {
  search
    .description("Search the prompts, replies, commands and tool output of all your sessions.")
    .argument("[query...]", "words to find; there is no syntax")
    .option("--session <name>", "only this session")
    .option("--file <path>", "the turns that changed this file")
    .option("--limit <n>", "at most this many turns (default: 20)", wholeNumber)
    .action((words: string[], { file, ...options }: SearchOptions & { file?: string }) =>
      withMuster(search, async (muster) => {
        const query = words.join(" ").trim();
        if (file === undefined && query === "")
          throw new MusterError(
            "invalid",
            "There is nothing to search for.",
            "Give some words, or --file PATH.",
          );
        const hits = await (file === undefined
          ? muster.search(query, options)
          : changesTo(muster, file, query, options));
        printResult(search, hits, printHits);
      }),
    );
}

/** The turns that changed a file; with a query, those of them that it finds too. */
async function changesTo(
  muster: Muster,
  file: string,
  query: string,
  { session, limit = 20 }: SearchOptions,
): Promise<Hit[]> {
  const changes = await muster.changes.history(file, { session, limit: query ? 1000 : limit });
  if (query) {
    const names = [...new Set(changes.map((change) => change.session))];
    const found = await Promise.all(
      names.map((name) => muster.search(query, { session: name, limit: 1000 })),
    );
    const changed = (hit: Hit) =>
      changes.some(({ session, turn }) => session === hit.session && turn === hit.turn);
    return found.flat().filter(changed).slice(0, limit);
  }
  return changes.map(({ prompt, ...change }) => ({
    ...change,
    kind: "file",
    snippet: `${change.change} ${change.path}${prompt ? `: ${oneLine(prompt)}` : ""}`,
    highlights: [[change.change.length + 1, change.change.length + 1 + change.path.length]],
    resume: resumeCommand(change.session),
  }));
}
