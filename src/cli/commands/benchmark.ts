import { type Command, Option } from "commander";
import { formatTokens, plural } from "../../core/format.ts";
import { type Benchmark, type BenchmarkOptions, benchmark, type Scores } from "../../index.ts";
import { musterOptions, wantsJson } from "../invocation.ts";
import { stdout } from "../output.ts";
import { type Column, printTable } from "../table.ts";

const LIMITS =
  "No model is called, so these scores say nothing of task success.\n" +
  "They leave out a runtime's fixed prompt, which is 5k to 30k tokens a call.";

export function define(command: Command): void {
  command
    .description("Score the folding policies on the five published scenarios, or on real sessions.")
    .option("--transcripts <dir>", "score the .jsonl transcripts in this folder")
    .addOption(new Option("--sessions", "score your own sessions").conflicts("transcripts"))
    .option("--no-cache", "price every token alike, as if there were no prompt cache")
    .action(async (options: BenchmarkOptions) => {
      const run = (cache = options.cache) => benchmark({ ...musterOptions(command), ...options, cache });
      if (wantsJson(command)) return stdout.json(await run());
      const subject = options.sessions ? "Your sessions" : options.transcripts ? "Transcripts" : undefined;
      const ways = options.cache && !subject ? [false, true] : [options.cache];
      for (const cache of ways)
        print(
          `${subject ?? "Five published scenarios"}, ${cache ? "with a" : "with no"} prompt cache`,
          await run(cache),
        );
      stdout.line(stdout.style("dim", LIMITS));
    });
}

const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

function print(title: string, { calls, policies }: Benchmark): void {
  const column = (title: string, cell: (scores: Scores) => string): Column<[string, Scores]> => ({
    title,
    cell: ([, scores]) => cell(scores),
    right: true,
  });
  stdout.line(stdout.style("bold", `${title}: ${plural(calls, "call")}`));
  printTable(
    [
      { title: "POLICY", cell: ([name]) => name },
      column("SENT", ({ raw }) => formatTokens(raw)),
      column("BILLED", ({ billed }) => formatTokens(billed)),
      column("CHARGED", ({ charged }) => formatTokens(charged)),
      column("OF REPLAY", ({ charged }) => percent(charged / policies.replay.charged)),
      column("NAMES", ({ names }) => percent(names)),
      column("ANCHORS", ({ anchors }) => percent(anchors)),
      column("EXTRA", ({ extraCalls }) => percent(extraCalls)),
    ],
    Object.entries(policies),
  );
  stdout.line();
}
