import { type Command, InvalidArgumentError } from "commander";
import { type Muster, MusterError, type MusterOptions, openMuster } from "../index.ts";
import { plain, stderr, stdout } from "./output.ts";

interface GlobalOptions {
  json?: boolean;
  tenant?: string;
  user?: string;
  role?: string[];
}

export const wantsJson = (command: Command): boolean =>
  command.optsWithGlobals<GlobalOptions>().json === true;

export function musterOptions(command: Command): MusterOptions {
  const { tenant, user, role } = command.optsWithGlobals<GlobalOptions>();
  return { tenant, user, roles: role };
}

/** Opens Muster as the caller that the global options name, for the length of `work`. */
export async function withMuster<Result>(
  command: Command,
  work: (muster: Muster) => Promise<Result>,
): Promise<Result> {
  const muster = await openMuster(musterOptions(command));
  try {
    return await work(muster);
  } finally {
    await muster.close();
  }
}

/** Prints a result as JSON with `--json`, and otherwise for people. */
export function printResult<Result>(command: Command, result: Result, print: (result: Result) => void): void {
  if (wantsJson(command)) stdout.json(result);
  else print(result);
}

/** Asks a yes-or-no question on the terminal. Ctrl-C stays a signal, since the terminal is left cooked. */
export async function ask(question: string, signal?: AbortSignal): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  stderr.write(`${question} [y/N] `);
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(value.trim());
}

/** Asks before something that cannot be taken back. With no one to ask, it is refused. */
export async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY)
    throw new MusterError("refused", question, "Pass --yes to confirm without a terminal.");
  if (!(await ask(plain(question)))) throw new MusterError("refused", "Nothing was changed.");
}

export function wholeNumber(text: string): number {
  if (!/^0*[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1 up.");
  return Number(text);
}

export function positiveNumber(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) === 0)
    throw new InvalidArgumentError("It must be a number above 0.");
  return Number(text);
}
