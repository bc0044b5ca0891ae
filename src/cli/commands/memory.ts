import type { Command } from "commander";
import { type Memories, type Memory, MusterError, type ReadOptions } from "../../index.ts";
import { collect } from "../collect.ts";
import { printResult, wantsJson, wholeNumber, withMuster } from "../invocation.ts";
import { printImport, printMemories, printMemory } from "../memory-printer.ts";
import { notice, plain, stdout } from "../output.ts";

const PAGE = 30;
const SCOPE = "--scope <scope>";
const SCOPE_HELP = "tenant, workspace, user, role:NAME or session:NAME; repeat to require several";
const SESSION = ["--session <name>", "see what this session sees"] as const;

interface WriteFlags {
  scope?: string[];
  pin?: boolean;
  session?: string;
}

export function define(memory: Command): void {
  const using = <Result>(work: (memories: Memories) => Promise<Result>) =>
    withMuster(memory, (muster) => work(muster.memory));
  const done = (verb: string) => (result: Memory) =>
    printResult(memory, result, ({ id, scopes, pinned }) =>
      stdout.line(plain(`${verb} ${id} (${[...scopes, ...(pinned ? ["pinned"] : [])].join(", ")}).`)),
    );

  memory.description("Keep facts and rules that sessions recall when they are relevant.");

  memory
    .command("add <text...>")
    .description("Remember something, by default for you in this workspace.")
    .option(SCOPE, SCOPE_HELP, collect)
    .option("--pin", "make it a standing rule, which every entitled thread gets")
    .action((words: string[], { scope, pin }: WriteFlags) =>
      using((memories) => memories.add(words.join(" "), { scopes: scope, pinned: pin })).then(
        done("Remembered"),
      ),
    );

  memory
    .command("list", { isDefault: true })
    .description("List the memories that you may see here, newest first.")
    .option(...SESSION)
    .option("--limit <n>", `at most this many (default: ${PAGE}; all with --json)`, wholeNumber)
    .action(async ({ session, limit }: ReadOptions) => {
      const shown = limit ?? (wantsJson(memory) ? undefined : PAGE);
      const found = await using((memories) => memories.list({ session, limit: shown && shown + 1 }));
      printResult(memory, found.slice(0, shown), printMemories);
      if (shown && found.length > shown && !wantsJson(memory))
        notice("There are more. --limit N shows them.");
    });

  memory
    .command("search <query...>")
    .description("Find memories, best first.")
    .option(...SESSION)
    .option("--limit <n>", "at most this many (default: 10)", wholeNumber)
    .action(async (words: string[], options: ReadOptions) => {
      printResult(
        memory,
        await using((memories) => memories.search(words.join(" "), options)),
        printMemories,
      );
    });

  memory
    .command("show <id>")
    .description("Show a memory whole, with its source and what it said before.")
    .option(...SESSION)
    .action(async (id: string, options: ReadOptions) =>
      printResult(memory, await using((memories) => memories.get(id, options)), printMemory),
    );

  memory
    .command("edit <id> [text...]")
    .description("Correct a memory. The old text stays in its history, and is never recalled.")
    .option("--pin", "make it a standing rule")
    .option("--no-pin", "recall it only when it is relevant")
    .option(...SESSION)
    .action((id: string, words: string[], { pin, session }: WriteFlags) => {
      const text = words.length > 0 ? words.join(" ") : undefined;
      if (text === undefined && pin === undefined)
        throw new MusterError(
          "invalid",
          "There is nothing to change.",
          "Give the new text, --pin or --no-pin.",
        );
      return using((memories) => memories.edit(id, { text, pinned: pin }, { session })).then(done("Changed"));
    });

  memory
    .command("promote <id>")
    .description("Move a memory to other scopes, such as out of the session that wrote it.")
    .requiredOption(SCOPE, SCOPE_HELP, collect)
    .option(...SESSION)
    .action((id: string, { scope = [], session }: WriteFlags) =>
      using((memories) => memories.promote(id, scope, { session })).then(done("Moved")),
    );

  memory
    .command("forget <id>")
    .description("Erase a memory and its history for good.")
    .option(...SESSION)
    .action((id: string, options: ReadOptions) =>
      using((memories) => memories.forget(id, options)).then(done("Forgot")),
    );

  memory
    .command("import <file>")
    .description("Add the memories in JSON Lines or a Markdown list. - reads stdin.")
    .option(SCOPE, SCOPE_HELP, collect)
    .option("--pin", "make them all standing rules")
    .action(async (file: string, { scope, pin }: WriteFlags) => {
      const { readTextFile } = await import("../text-file.ts");
      const content = await readTextFile(file);
      const options = { scopes: scope, pinned: pin, source: file === "-" ? "stdin" : file };
      printResult(memory, await using((memories) => memories.import(content, options)), printImport);
    });

  memory
    .command("export")
    .description("Print the memories that you may see here as JSON Lines, which `memory import` reads.")
    .option(...SESSION)
    .action(async (options: ReadOptions) => {
      for (const one of (await using((memories) => memories.list(options))).reverse()) stdout.json(one);
    });
}
