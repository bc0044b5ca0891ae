import type { Command } from "commander";
import { plural } from "../../core/format.ts";
import { shellWord } from "../../core/shell.ts";
import type { UndoPlan, UndoResult } from "../../index.ts";
import { fileLine } from "../changes-printer.ts";
import { confirm, printResult, wholeNumber, withMuster } from "../invocation.ts";
import { notice, plain, stderr, stdout } from "../output.ts";

export function define(command: Command): void {
  command
    .description(
      "Take back the file changes of one turn, all or none. The undo is a turn too, and can be undone.",
    )
    .argument("<name>", "the session")
    .option("--turn <n>", "this turn (default: the last)", wholeNumber)
    .option("--yes", "do not ask, even if the changes may include someone else's edits")
    .option("--no-wait", "exit 3 if another writer has the session")
    .action((name: string, { yes, ...options }: { turn?: number; yes?: boolean; wait: boolean }) =>
      withMuster(command, async (muster) => {
        const consent = async (plan: UndoPlan) => {
          printPlan(plan);
          if (!yes) await confirm(`Undo ${plural(plan.files.length, "change")} of turn ${plan.turn}?`);
          return true;
        };
        const undone = await muster.changes.undo(name, { ...options, confirm: consent, onWait: notice });
        printResult(command, undone, printUndone);
        for (const warning of undone.warnings) stderr.line(stderr.style("yellow", warning));
      }),
    );
}

function printPlan({ files, cautions }: UndoPlan): void {
  for (const caution of cautions) stderr.line(stderr.style("yellow", plain(caution)));
  for (const file of files) stderr.line(`  ${fileLine(file)}`);
}

function printUndone({ session, turn, undoes, files }: UndoResult): void {
  stdout.write(files.map((file) => `${fileLine(file)}\n`).join(""));
  stdout.line(`Undid turn ${undoes}.`);
  notice(`To bring its changes back: muster undo ${shellWord(session)} --turn ${turn}`);
}
