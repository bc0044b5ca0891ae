import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { collect } from "./collect.ts";

type Load = () => Promise<{ define(command: Command, wholeProgram: () => Promise<Command>): void }>;

/** Only the command that is run gets loaded, which keeps `--help` as quick as Node itself. */
const COMMANDS: [name: string, summary: string, load: Load][] = [
  ["chat", "run a turn, or chat on a terminal", () => import("./commands/chat.ts")],
  [
    "sessions",
    "list, show, rename, fork, export and delete sessions",
    () => import("./commands/sessions.ts"),
  ],
  [
    "adopt",
    "make sessions of existing Codex, Claude Code and Pi threads",
    () => import("./commands/adopt.ts"),
  ],
  ["changes", "show the files that a turn changed", () => import("./commands/changes.ts")],
  ["receipt", "print a turn's receipt, or verify one", () => import("./commands/receipt.ts")],
  ["undo", "take back a turn's file changes", () => import("./commands/undo.ts")],
  ["search", "search everything that was said and done", () => import("./commands/search.ts")],
  ["memory", "add, find, correct and forget memories", () => import("./commands/memory.ts")],
  ["tokens", "show tokens and cost", () => import("./commands/tokens.ts")],
  ["web", "look back over sessions and cost in a browser", () => import("./commands/web.ts")],
  ["benchmark", "score how well folding saves tokens", () => import("./commands/benchmark.ts")],
  ["verify", "check that the record has not been damaged", () => import("./commands/verify.ts")],
  ["team", "share a store with others, on PostgreSQL", () => import("./commands/team.ts")],
  ["runtime", "list the runtimes and check that they work", () => import("./commands/runtime.ts")],
  ["mcp", "serve memory and search to an MCP client", () => import("./commands/mcp.ts")],
  ["demo", "see Muster work, with no key and no agent", () => import("./commands/demo.ts")],
  ["completion", "print a completion script for bash, zsh or fish", () => import("./commands/completion.ts")],
];

const usageHint = (name: string): string =>
  `${name === "chat" ? "A prompt goes in quotes. " : ""}\`muster ${name} --help\` shows the usage.`;

function rootCommand(): Command {
  return new Command("muster")
    .description(`${manifest.description}.`)
    .option("--json", "print JSON")
    .option("--tenant <tenant>", "act in this tenant")
    .option("--user <user>", "act as this user")
    .option("--role <role>", "hold this role (repeatable)", collect)
    .showHelpAfterError('`muster --help` lists the commands. To send a prompt: muster chat "PROMPT"')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride((error) => process.exit(error.exitCode === 0 ? 0 : 2));
}

/** The program, with the commands that `wanted` picks defined in full. */
export async function buildProgram(wanted: (name: string) => boolean = () => true): Promise<Command> {
  const program = rootCommand().version(manifest.version);
  for (const [name, summary, load] of COMMANDS) {
    const command = program.command(name).summary(summary).showHelpAfterError(usageHint(name));
    if (wanted(name)) (await load()).define(command, buildProgram);
  }
  return program;
}

export async function run(typed: string[]): Promise<void> {
  const args = withTextAsOperand(typed);
  const { operands, unknown } = rootCommand().parseOptions(args);
  const isBare = operands.length === 0 && !["-h", "--help", "-V", "--version"].includes(unknown[0] ?? "");
  const name = isBare ? "chat" : operands[operands[0] === "help" ? 1 : 0];
  const program = await buildProgram((candidate) => candidate === name);
  await program.parseAsync(isBare ? ["chat", ...args] : args, { from: "user" });
}

/** No option's name holds a space, so "- fix the list" is text, and needs no `--` before it. */
function withTextAsOperand(args: string[]): string[] {
  const isText = (arg: string) => /^-[^=]*\s/.test(arg);
  if (args.includes("--") || !args.some(isText)) return args;
  return [...args.filter((arg) => !isText(arg)), "--", ...args.filter(isText)];
}
