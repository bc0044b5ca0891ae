import type { Command } from "commander";
import type { Patch, TurnChanges } from "../../index.ts";
import { fileLine, pathText, printCaveats, summaryText } from "../changes-printer.ts";
import { wantsJson, wholeNumber, withMuster } from "../invocation.ts";
import { notice, plain, stdout } from "../output.ts";

const WHY_OMITTED = {
  secret: "its name suggests a secret",
  ignored: "git ignores it",
  "too-large": "it is too large to keep a copy of",
  "not-kept": "its copy is missing",
};

export function define(command: Command): void {
  command
    .description("Show the files that a turn changed.")
    .argument("<name>", "the session")
    .option("--turn <n>", "this turn (default: the last)", wholeNumber)
    .option("--patch", "print a diff that `git apply` accepts")
    .action((name: string, { turn, patch }: { turn?: number; patch?: boolean }) =>
      withMuster(command, async (muster) => {
        const changes = await muster.changes.list(name, { turn });
        const json = wantsJson(command);
        if (patch) printPatch(await muster.changes.patch(name, { turn: changes.turn }), json);
        else if (json) stdout.json(changes.files);
        else printList(changes);
        printCaveats(changes);
      }),
    );
}

function printList(changes: TurnChanges): void {
  const { files, turn, undoes, gaps } = changes;
  stdout.write(files.map((file) => `${fileLine(file)}\n`).join(""));
  const which = undoes ? `Turn ${turn}, the undo of turn ${undoes}` : `Turn ${turn}`;
  if (files.length > 0) notice(`${which}: ${summaryText(changes)}`);
  else if (gaps.length === 0) notice(`${which} changed no files.`);
}

function printPatch({ bytes, omitted }: Patch, json: boolean): void {
  const text = () => new TextDecoder().decode(bytes);
  if (json) stdout.json({ patch: text(), omitted });
  else stdout.write(stdout.isTerminal ? plain(text()) : bytes);
  for (const { path, reason } of omitted) notice(`Left out ${pathText(path)}: ${WHY_OMITTED[reason]}.`);
}
