import { Argument, type Command } from "commander";
import { checkRuntimes } from "../../index.ts";
import { SCRIPTS } from "../completion-scripts.ts";
import { candidatesFor } from "../completions.ts";
import { printResult, withMuster } from "../invocation.ts";
import { plain, stdout } from "../output.ts";

export function define(command: Command, wholeProgram: () => Promise<Command>): void {
  command
    .description("Print a shell's completion script. For bash and zsh: source <(muster completion SHELL)")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .allowExcessArguments()
    .action(async (shell: string) => {
      // Only the scripts pass words, so the help leaves them out.
      const words = command.args.slice(1);
      if (words.length > 0) return printCandidates(command, await wholeProgram(), words);
      printResult(command, { shell, script: SCRIPTS[shell] }, ({ script }) => stdout.line(script));
    });
}

async function printCandidates(command: Command, program: Command, words: string[]): Promise<void> {
  const candidates = await candidatesFor(program, words, {
    sessions: () =>
      withMuster(command, async ({ sessions }) => (await sessions.list()).map(({ name }) => name)),
    runtimes: async () => (await checkRuntimes()).map(({ runtime }) => runtime),
  });
  if (candidates === "paths") process.exitCode = 1;
  else stdout.write(candidates.map((candidate) => `${plain(candidate)}\n`).join(""));
}
