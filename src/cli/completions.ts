import type { Command, Option } from "commander";

/** Where an argument or an option's value is one of these, Muster knows the candidates. */
export interface Sources {
  sessions(): Promise<string[]>;
  runtimes(): Promise<string[]>;
}

const optionsOf = (command: Command): Option[] => [
  ...command.createHelp().visibleOptions(command),
  ...(command.parent ? optionsOf(command.parent).filter(({ long }) => long !== "--version") : []),
];

/** What may stand for the last of `words`, or `"paths"` to leave that to the shell. */
export async function candidatesFor(
  program: Command,
  words: string[],
  sources: Sources,
): Promise<string[] | "paths"> {
  const typed = words.at(-1) ?? "";
  const { command, option, operands } = walk(program, words.slice(0, -1));
  const starting = (all: string[]) => [...new Set(all)].filter((word) => word.startsWith(typed));
  if (typed.startsWith("-") && !option?.required)
    return starting(optionsOf(withDefault(command)).flatMap(({ long }) => long ?? []));
  if (!option && operands === 0 && command.commands.length > 0)
    return starting(command.commands.map((subcommand) => subcommand.name()));
  const slot = option ?? command.registeredArguments[operands];
  if (slot?.argChoices) return starting(slot.argChoices);
  const placeholder = option ? /[<[](\w+)/.exec(option.flags)?.[1] : slot?.name();
  // `--as <name>` names a session that does not exist yet.
  if ((placeholder === "name" && option?.long !== "--as") || placeholder === "old")
    return starting(await sources.sessions());
  if (placeholder === "runtime") return starting(await sources.runtimes());
  return ["file", "dir", "path"].includes(placeholder ?? "") ? "paths" : [];
}

/** Bare `muster` takes the options of `muster chat`. */
const withDefault = (command: Command): Command =>
  command.parent ? command : (command.commands.find((child) => child.name() === "chat") ?? command);

/** The command that finished words lead to, the option that waits for a value, and the operands so far. */
function walk(program: Command, words: string[]) {
  let command = program;
  let option: Option | undefined;
  let operands = 0;
  for (const word of words) {
    const subcommand = operands === 0 && command.commands.find((child) => child.name() === word);
    if (word.startsWith("-"))
      option = optionsOf(withDefault(command)).find(
        ({ short, long, required, optional }) => (short === word || long === word) && (required || optional),
      );
    else if (option) option = undefined;
    else if (subcommand) command = subcommand;
    else operands++;
  }
  return { command, option, operands };
}
