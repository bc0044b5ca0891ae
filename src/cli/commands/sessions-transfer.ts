import { createReadStream } from "node:fs";
import type { Command } from "commander";
import { messageOf } from "../../core/errors.ts";
import { plural } from "../../core/format.ts";
import { resumeCommand } from "../../core/shell.ts";
import { type Imported, type ImportOptions, MusterError } from "../../index.ts";
import { printResult, withMuster } from "../invocation.ts";
import { notice, plain, stdout } from "../output.ts";

export function defineTransfer(sessions: Command): void {
  sessions
    .command("export <name>")
    .description("Write a session to stdout, as JSON Lines that `sessions import` reads.")
    .option("--markdown", "write a transcript for reading instead")
    .action((name: string, options: { markdown?: boolean }) =>
      withMuster(sessions, async (muster) => {
        // Inside a JSON string, the escapes that make text safe for a terminal mean the same text.
        for await (const piece of muster.sessions.export(name, options))
          if (!(await written(plain(piece)))) return;
      }),
    );

  sessions
    .command("import")
    .description("Check an exported session, and store it as your own.")
    .argument("<file>", "the export; - reads it from stdin")
    .option("--as <name>", "the session's name (default: the one in the file)")
    .option("--cwd <dir>", "the session's directory (default: this one)")
    .action(async (file: string, options: ImportOptions) => {
      const imported = await withMuster(sessions, (muster) => muster.sessions.import(bytesOf(file), options));
      printResult(sessions, imported, printImported);
      if (imported.requestsLeftOut > 0)
        notice(
          `Left out the spend of ${plural(imported.requestsLeftOut, "request")}: another copy here has it.`,
        );
    });
}

/** Waits for the text to leave. A reader that has gone is no fault, but a full disk is. */
function written(text: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error?: NodeJS.ErrnoException | null) =>
      error && error.code !== "EPIPE" ? reject(error) : resolve(!error),
    );
  });
}

async function* bytesOf(file: string): AsyncGenerator<Buffer> {
  try {
    yield* file === "-" ? process.stdin : createReadStream(file, { highWaterMark: 1 << 20 });
  } catch (error) {
    throw new MusterError("invalid", `Cannot read ${file}: ${messageOf(error)}.`);
  }
}

function printImported({ name, turns, cwd }: Imported): void {
  stdout.line(plain(`Imported "${name}": ${plural(turns, "turn")}. It runs in ${cwd}.`));
  notice(`Continue with: ${resumeCommand(name)}`);
}
