import type { Command } from "commander";
import { plural } from "../../core/format.ts";
import type { Verification } from "../../index.ts";
import { EXIT_CODES } from "../errors.ts";
import { printResult, withMuster } from "../invocation.ts";
import { plain, stdout } from "../output.ts";

export function define(verify: Command): void {
  verify
    .description("Check the database, each session's hash chain, its receipts, and the ledger against them.")
    .action(async () => {
      const verification = await withMuster(verify, (muster) => muster.verify());
      printResult(verify, verification, print);
      if (!verification.ok) process.exitCode = EXIT_CODES.failed;
    });
}

function print({ ok, sessions, events, erased, receipts, faults }: Verification): void {
  for (const { check, session, message } of faults)
    stdout.line(
      `${stdout.style("red", `${check}:`)} ${plain(session ? `in "${session}", ${message}` : message)}`,
    );
  const checked = [
    plural(sessions, "session"),
    plural(events, "event") + (erased > 0 ? ` (${erased} erased)` : ""),
    plural(receipts, "receipt"),
  ];
  stdout.line(`Checked ${checked.join(", ")}: ${ok ? "no faults" : plural(faults.length, "fault")}.`);
}
