import type { Command } from "commander";
import { shellWord } from "../../core/shell.ts";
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
        if (changes.count > 0 || changes.gaps.length > 0 || json) return;
        notice(`${titleOf(changes)} changed no files.`);
        const last = await muster.changes.lastChangingTurn(name);
        if (last) notice(`The last turn that did: muster changes ${shellWord(name)} --turn ${last}`);
      }),
    );
}

const titleOf = ({ turn, undoes }: TurnChanges): string =>
  undoes ? `Turn ${turn}, the undo of turn ${undoes}` : `Turn ${turn}`;

function printList(changes: TurnChanges): void {
  stdout.write(changes.files.map((file) => `${fileLine(file)}\n`).join(""));
  if (changes.count > 0) notice(`${titleOf(changes)}: ${summaryText(changes)}`);
}

function printPatch({ bytes, omitted, withKeys }: Patch, json: boolean): void {
  const text = () => new TextDecoder().decode(bytes);
  if (json) stdout.json({ patch: text(), omitted, withKeys });
  else stdout.write(stdout.isTerminal ? plain(text()) : bytes);
  for (const { path, reason } of omitted) notice(`Left out ${pathText(path)}: ${WHY_OMITTED[reason]}.`);
  for (const path of withKeys) notice(`Look before you share this: ${pathText(path)} seems to hold a key.`);
}
