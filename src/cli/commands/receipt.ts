import type { Command } from "commander";
import { plural } from "../../core/format.ts";
import { type Verdict, verifyReceipt } from "../../index.ts";
import { pathText } from "../changes-printer.ts";
import { EXIT_CODES } from "../errors.ts";
import { printResult, wholeNumber, withMuster } from "../invocation.ts";
import { notice, stdout } from "../output.ts";
import { readTextFile } from "../text-file.ts";

const VERDICTS = {
  after: "after: the directory is as the turn left it",
  before: "before: the directory is as the turn found it",
  neither: "neither: the directory is not as the turn left it, nor as it found it",
};

export function define(receipt: Command): void {
  receipt
    .description("Print a turn's receipt. The SHA-256 of these bytes is its digest.")
    .argument("<name>", "the session")
    .option("--turn <n>", "this turn (default: the last)", wholeNumber)
    .action(async (name: string, options: { turn?: number }) => {
      stdout.write(await withMuster(receipt, (muster) => muster.changes.receipt(name, options)));
      if (stdout.isTerminal) stdout.line();
    });

  receipt
    .command("verify")
    .description("Check a receipt against a directory. Exits 0 only if that is the state after the turn.")
    .argument("<file>", "the receipt; - reads it from stdin")
    .option("--dir <dir>", "the directory to check", ".")
    .action(async (file: string, { dir }: { dir: string }) => {
      const verdict = await verifyReceipt(await readTextFile(file), dir);
      printResult(receipt, verdict, printVerdict);
      if (verdict.state !== "after") process.exitCode = EXIT_CODES.failed;
    });
}

function printVerdict({ state, files, receipt, complete }: Verdict): void {
  stdout.line(`${VERDICTS[state]} (${plural(files.length, "file")} checked)`);
  if (state === "neither")
    for (const file of files) stdout.line(`  ${file.state.padEnd(7)} ${pathText(file.path)}`);
  for (const file of files.filter((file) => file.state === "either"))
    notice(`${pathText(file.path)} has no hash in the receipt, so its contents were not checked.`);
  if (!complete) notice("The receipt is incomplete: the turn may have changed files that it does not list.");
  notice(receipt);
}
