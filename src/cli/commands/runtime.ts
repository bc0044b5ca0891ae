import type { Command } from "commander";
import { checkRuntimes, type RuntimeReport } from "../../index.ts";
import { EXIT_CODES } from "../errors.ts";
import { musterOptions, printResult } from "../invocation.ts";
import { stdout } from "../output.ts";
import { reportText } from "../runtime-printer.ts";
import { printTable } from "../table.ts";

export function define(runtime: Command): void {
  runtime.description("See which runtimes can run a turn. No model or network is called.");

  runtime
    .command("list", { isDefault: true })
    .description("List the runtimes, and whether each is ready.")
    .action(async () => printResult(runtime, await checkRuntimes(musterOptions(runtime)), printList));

  runtime
    .command("doctor [runtime]")
    .description("Check each runtime, with a remedy for each fault. Exits 6 if none of them is ready.")
    .action(async (only: string | undefined) => {
      const reports = await checkRuntimes({ ...musterOptions(runtime), only });
      printResult(runtime, reports, () => stdout.line(reports.map(reportText).join("\n\n")));
      if (!reports.some(({ ready }) => ready)) process.exitCode = EXIT_CODES.unavailable;
    });
}

function printList(reports: RuntimeReport[]): void {
  const telling = ({ checks }: RuntimeReport) => checks.find(({ status }) => status === "fail") ?? checks[0];
  printTable<RuntimeReport>(
    [
      { title: "RUNTIME", cell: ({ runtime, isDefault }) => (isDefault ? `${runtime} (default)` : runtime) },
      { title: "READY", cell: ({ ready }) => (ready ? "yes" : "no") },
      { title: "", cell: (report) => telling(report)?.detail ?? "", cut: "end" },
    ],
    reports,
  );
}
