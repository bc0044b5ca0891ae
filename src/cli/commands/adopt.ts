import type { Command } from "commander";
import { plural } from "../../core/format.ts";
import { resumeCommand } from "../../core/shell.ts";
import { type Adoption, type AdoptionProgress, MusterError, type ThreadOnDisk } from "../../index.ts";
import { EXIT_CODES } from "../errors.ts";
import { printResult, wantsJson, wholeNumber, withMuster } from "../invocation.ts";
import { ago, notice, oneLine, plain, stderr, stdout } from "../output.ts";
import { printTable } from "../table.ts";

const PAGE = 30;
/** An id that starts with a time needs this much of itself to differ from its neighbours. */
const SHORT_ID = 13;
const REDRAW_MS = 100;
const LOG_EVERY_MS = 5000;

interface Options {
  all?: boolean;
  as?: string;
  here?: boolean;
  limit?: number;
}

export function define(adopt: Command): void {
  adopt
    .description("List the threads that Codex, Claude Code and Pi have on disk, or make sessions of them.")
    .argument("[id...]", "the threads to adopt; the start of an id will do")
    .option("--all", "adopt every thread, and add what is new to those adopted before")
    .option("--as <name>", "the session's name (default: from its title or first prompt)")
    .option("--here", "only the threads of this checkout")
    .option("--limit <n>", `list at most this many (default: ${PAGE}; all with --json)`, wholeNumber)
    .action((ids: string[], options: Options) => {
      if (options.all && ids.length > 0) throw new MusterError("invalid", "Give either ids or --all.");
      if (!options.all && ids.length === 0 && options.as === undefined) return list(adopt, options);
      if (options.limit !== undefined) throw new MusterError("invalid", "--limit applies only to the list.");
      return take(adopt, options.all ? "all" : ids, options);
    });
}

function list(command: Command, { here, limit }: Options): Promise<void> {
  return withMuster(command, async ({ threads }) => {
    if (wantsJson(command)) return stdout.json(await threads.list({ here, limit }));
    const found = await threads.list({ here, limit: limit ?? PAGE + 1 });
    if (found.length === 0) return notice("Codex, Claude Code and Pi have no threads here.");
    printTable<ThreadOnDisk>(
      [
        { title: "ID", cell: ({ id }) => id.slice(0, SHORT_ID) },
        { title: "RUNTIME", cell: ({ runtime }) => runtime },
        { title: "USED", cell: ({ lastUsedAt }) => ago(lastUsedAt), right: true },
        { title: "DIRECTORY", cell: ({ cwd }) => cwd ?? "", cut: "start" },
        { title: "SESSION", cell: ({ session }) => session ?? "-", cut: "end" },
        { title: "FIRST PROMPT", cell: (row) => oneLine(row.error ?? row.firstPrompt ?? ""), cut: "end" },
      ],
      found.slice(0, limit ?? PAGE),
    );
    if (found.length > (limit ?? PAGE)) notice("There are more. --limit N shows them.");
    notice("Adopt one with `muster adopt ID`, or every one with `muster adopt --all`.");
  });
}

async function take(command: Command, ids: string[] | "all", { as, here }: Options): Promise<void> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  const adoptions = await withMuster(command, ({ threads }) =>
    threads.adopt(ids, { as, here, signal: stop.signal, onProgress: progressPrinter() }),
  ).finally(() => stderr.isTerminal && stderr.write("\r\x1b[K"));

  for (const { id, damage, error } of adoptions) {
    if (damage.length > 0) notice(`${id} is damaged. Skipped: ${damage.join("; ")}.`);
    if (error) notice(`${id} was not read: ${error}`);
  }
  printResult(command, adoptions, ids === "all" ? printTotals : printEach);
  const has = (status: Adoption["status"]) => adoptions.some((adoption) => adoption.status === status);
  if (has("failed")) process.exitCode = EXIT_CODES.failed;
  else if (has("busy") && ids !== "all") process.exitCode = EXIT_CODES.busy;
}

/** A terminal gets one line that is redrawn, and a log gets a line now and then. */
function progressPrinter(): (progress: AdoptionProgress) => void {
  const every = stderr.isTerminal ? REDRAW_MS : LOG_EVERY_MS;
  let shownAt = Date.now();
  return ({ threadsDone, threads, bytesRead, bytes }) => {
    if (Date.now() - shownAt < every) return;
    shownAt = Date.now();
    const megabytes = (count: number) => Math.round(count / 1e6);
    const text = `Thread ${threadsDone + 1} of ${threads}, ${megabytes(bytesRead)} of ${megabytes(bytes)} MB`;
    stderr.write(stderr.isTerminal ? `\r\x1b[K${text}` : `${text}\n`);
  };
}

function printEach(adoptions: Adoption[]): void {
  for (const { id, runtime, session, status, turns } of adoptions) {
    if (session === null || status === "failed" || status === "busy") continue;
    const lines = {
      adopted: `Adopted the ${runtime} thread ${id} as "${session}": ${plural(turns, "turn")}.`,
      updated: `Brought "${session}" up to date: ${plural(turns, "new turn")}.`,
      unchanged: `"${session}" is up to date.`,
    };
    stdout.line(plain(lines[status]));
    notice(`Continue with: ${resumeCommand(session)}`);
  }
}

function printTotals(adoptions: Adoption[]): void {
  const count = (status: Adoption["status"]) => adoptions.filter((each) => each.status === status).length;
  const turns = adoptions.reduce((sum, adoption) => sum + adoption.turns, 0);
  const others = `${count("updated")} updated, ${count("unchanged")} unchanged`;
  stdout.line(`Adopted ${plural(count("adopted"), "thread")} (${others}): ${plural(turns, "new turn")}.`);
  if (turns > 0) notice("See them with `muster sessions`, `muster search QUERY` and `muster tokens`.");
}
