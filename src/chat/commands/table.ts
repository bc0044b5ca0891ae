import { existsSync } from "node:fs";
import { MusterError } from "../../index.ts";
import type { App } from "../app.ts";
import { wrapped } from "../text.ts";
import { accent } from "../theme.ts";
import type { SlashCommand } from "./command.ts";
import { demo } from "./demo.ts";
import { diff, undo } from "./files.ts";
import { memory, remember, search, tokens } from "./lookups.ts";
import { resume } from "./resume.ts";
import { fork, name, startNew } from "./sessions.ts";
import { access, fresh, model, runtime } from "./settings.ts";

const KEYS: [string, string][] = [
  ["Enter", "send; during a turn, queue"],
  ["Ctrl-J, Shift-Enter", "start a new line"],
  ["Tab, @", "complete a command, a name or a path"],
  ["↑ ↓", "go through earlier prompts"],
  ["Esc", "interrupt the turn"],
  ["Ctrl-C", "interrupt, clear the line, or leave"],
  ["Ctrl-D", "leave"],
];

const help: SlashCommand = {
  name: "help",
  summary: "list the commands and keys",
  run({ view }) {
    const row = (left: string, right: string) => wrapped(`  ${accent(left.padEnd(21))}`, right, view.width);
    view.print(["", ...COMMANDS.flatMap((command) => row(usageOf(command), command.summary))]);
    view.print(["", ...KEYS.flatMap(([key, effect]) => row(key, effect))]);
  },
};

const exit: SlashCommand = {
  name: "exit",
  alias: "quit",
  summary: "leave the chat",
  run: (app) => app.exit(),
};

/** /help and completion both come from this table. */
export const COMMANDS: SlashCommand[] = [
  resume,
  startNew,
  name,
  fork,
  runtime,
  model,
  access,
  fresh,
  tokens,
  memory,
  remember,
  search,
  diff,
  undo,
  demo,
  help,
  exit,
];

const usageOf = ({ name, argument = "" }: SlashCommand) => `/${name} ${argument}`.trimEnd();

const named = (word: string) =>
  COMMANDS.find(({ name, alias }) => [name, alias].includes(word.toLowerCase()));

/** Leaving does not wait in the queue. */
export const isExit = (line: string): boolean => line.startsWith("/") && named(line.slice(1)) === exit;

/** The command that a line gives, or `undefined` for a prompt, which may well start with a path. */
export function commandIn(line: string): ((app: App) => unknown) | undefined {
  const [, word, argument = ""] = /^\/([a-z]*)(?:\s+(.*))?$/is.exec(line) ?? [];
  if (word === undefined) return undefined;
  const command = line === "/" ? help : named(word);
  if (!command && argument !== "" && existsSync(`/${word}`)) return undefined;
  if (!command) return () => refuse(`There is no command /${word}.`, "/help lists them.");
  const fits = argument === "" ? !/^[A-Z]/.test(command.argument ?? "") : command.argument !== undefined;
  return (app) => (fits ? command.run(app, argument) : refuse(`Usage: ${usageOf(command)}`));
}

function refuse(message: string, hint?: string): never {
  throw new MusterError("invalid", message, hint);
}
