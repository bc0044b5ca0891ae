import type { Command } from "commander";
import { plural } from "../../core/format.ts";
import type { SessionSummary } from "../../index.ts";
import { confirm, printResult, wantsJson, wholeNumber, withMuster } from "../invocation.ts";
import { ago, notice, plain, stdout } from "../output.ts";
import { recalledTexts } from "../recalls.ts";
import { printSession } from "../session-printer.ts";
import { costText } from "../spending.ts";
import { printTable } from "../table.ts";
import { defineTransfer } from "./sessions-transfer.ts";

const PAGE = 30;

export function define(sessions: Command): void {
  const done = (result: object, text: string) =>
    printResult(sessions, result, () => stdout.line(plain(text)));

  sessions
    .description("List sessions, newest use first.")
    .option("--here", "only those of this checkout")
    .option("--limit <n>", `at most this many (default: ${PAGE}; all with --json)`, wholeNumber)
    .action(({ here, limit }: { here?: boolean; limit?: number }) =>
      withMuster(sessions, async (muster) => {
        if (wantsJson(sessions)) return stdout.json(await muster.sessions.list({ here, limit }));
        printList(await muster.sessions.list({ here, limit: limit ?? PAGE + 1 }), limit ?? PAGE);
      }),
    );

  sessions
    .command("show <name>")
    .description("Show where a session stands, and its latest turns.")
    .option("--all", "every turn")
    .action((name: string, { all }: { all?: boolean }) =>
      withMuster(sessions, async (muster) => {
        const session = await muster.sessions.show(name, all ? { count: Number.POSITIVE_INFINITY } : {});
        const briefing = await muster.sessions.briefing(name);
        const recalled = await recalledTexts(
          muster,
          name,
          session.turns.flatMap((turn) => turn.recalled),
        );
        printResult(sessions, { ...session, briefing }, (shown) => printSession(shown, recalled));
      }),
    );

  sessions
    .command("rename <old> <new>")
    .description("Give a session another name.")
    .action(async (from: string, name: string) => {
      await withMuster(sessions, (muster) => muster.sessions.rename(from, name));
      done({ name, from }, `Renamed "${from}" to "${name}".`);
    });

  sessions
    .command("fork <name> <new>")
    .description("Start a new session from a copy of another's conversation.")
    .option("--turn <n>", "copy up to this turn", wholeNumber)
    .action(async (from: string, name: string, options: { turn?: number }) => {
      await withMuster(sessions, (muster) => muster.sessions.fork(from, name, options));
      done({ name, from }, `Forked "${from}" as "${name}".`);
    });

  sessions
    .command("delete <name>")
    .description("Erase a session, with its spend and its own memories.")
    .option("--yes", "do not ask")
    .action((typed: string, { yes }: { yes?: boolean }) =>
      withMuster(sessions, async (muster) => {
        const { name, turnCount } = await muster.sessions.show(typed, { count: 1 });
        if (!yes) await confirm(`Erase "${name}" and its ${plural(turnCount, "turn")} for good?`);
        await muster.sessions.delete(name);
        done({ name, deleted: true }, `Deleted "${name}".`);
      }),
    );

  defineTransfer(sessions);
}

function printList(found: SessionSummary[], limit: number): void {
  if (found.length === 0) {
    notice('No sessions yet. Start one with `muster chat --session NAME "PROMPT"`.');
    return;
  }
  printTable<SessionSummary>(
    [
      { title: "NAME", cell: (session) => session.name },
      { title: "RUNTIME", cell: (session) => session.runtime },
      { title: "TURNS", cell: (session) => String(session.turns), right: true },
      { title: "COST", cell: costText, right: true },
      { title: "USED", cell: (session) => ago(session.lastUsedAt), right: true },
      { title: "DIRECTORY", cell: (session) => session.cwd, cut: "start" },
    ],
    found.slice(0, limit),
  );
  if (found.length > limit) notice("There are more. --limit N shows them.");
}
