import { text } from "node:stream/consumers";
import { type Command, Option } from "commander";
import {
  ACCESS_LEVELS,
  type ApprovalRequest,
  type ChatOptions,
  CONTEXT_MODES,
  FOLD_PROFILES,
  type Muster,
  MusterError,
  type TurnOptions,
} from "../../index.ts";
import { collect } from "../collect.ts";
import { errorOf } from "../errors.ts";
import { ask, musterOptions, positiveNumber, wantsJson, withMuster } from "../invocation.ts";
import { plain, stdout } from "../output.ts";
import { turnPrinter } from "../turn-printer.ts";

/** Four bytes for each character that a prompt may have. */
const MAX_STDIN_BYTES = 4_000_000;

interface Flags extends ChatOptions, TurnOptions {
  last?: boolean;
  fallback?: string[];
  budget?: number | "none";
  timeout?: number;
}

export function define(command: Command): void {
  const choice = (flags: string, help: string, choices: readonly string[]) =>
    new Option(flags, help).choices(choices);
  const budget = (typed: string) => (typed === "none" ? typed : positiveNumber(typed.replace(/^\$/, "")));
  command
    .description("Run one turn when given a prompt or piped input. Otherwise, chat on the terminal.")
    .argument("[prompt]", "what to ask; - reads it from stdin")
    .option("-s, --session <name>", "start this session, or continue it if it is in this checkout")
    .option("-c, --continue [name]", "continue this session from anywhere, in its own directory")
    .addOption(
      new Option("--last", "continue the session last used in this checkout").conflicts([
        "session",
        "continue",
      ]),
    )
    .option("--cwd <dir>", "set the session's directory, or say where it has moved")
    .option("--runtime <runtime>", "codex, claude, pi or native (remembered)")
    .option("--model <model>", "the runtime's model (remembered)")
    .addOption(
      choice(
        "--access <level>",
        "what the agent may do (remembered; at first workspace-write)",
        ACCESS_LEVELS,
      ),
    )
    .addOption(
      choice(
        "--context <mode>",
        "resume the thread, or move to a fresh one when that pays, or now",
        CONTEXT_MODES,
      ),
    )
    .addOption(
      choice("--fold <profile>", "how much a fold keeps (remembered; at first balanced)", FOLD_PROFILES),
    )
    .option("--fallback <runtime>", "where the turn goes on after a usage limit (repeatable)", collect)
    .option("--budget <usd>", "the session's spending limit, or none (remembered)", budget)
    .option("--timeout <seconds>", "stop the turn after this long", positiveNumber)
    .option("--no-wait", "exit 3 if another writer has the session")
    .action(async (typed: string | undefined, flags: Flags) => {
      if (typed === undefined && process.stdin.isTTY) return runChat(command, optionsFrom(flags));
      const prompt = typed === undefined || typed === "-" ? await readPrompt() : typed;
      await withMuster(command, (muster) =>
        runOneTurn(muster, prompt, optionsFrom(flags), wantsJson(command)),
      );
    });
}

function optionsFrom({ last, fallback, budget, timeout, ...same }: Flags): ChatOptions & TurnOptions {
  return {
    ...same,
    continue: last ? true : same.continue,
    fallbacks: fallback,
    budgetUsd: budget === "none" ? null : budget,
    timeoutMs: timeout && timeout * 1000,
  };
}

async function runChat(command: Command, options: ChatOptions & TurnOptions): Promise<void> {
  if (!stdout.isTerminal || wantsJson(command) || process.env.TERM === "dumb")
    throw new MusterError(
      "invalid",
      "The chat needs a terminal to draw on, and prints no JSON.",
      'To run one turn: muster chat "PROMPT"',
    );
  const { chatOnTerminal } = await import("../../chat/index.ts");
  await withMuster(command, (muster) => chatOnTerminal(muster, musterOptions(command), options));
}

function readPrompt(): Promise<string> {
  async function* upToLimit() {
    let size = 0;
    for await (const chunk of process.stdin) {
      size += chunk.length;
      if (size > MAX_STDIN_BYTES)
        throw new MusterError("invalid", "The prompt is longer than 1,000,000 characters.");
      yield chunk;
    }
  }
  return text(upToLimit());
}

async function runOneTurn(muster: Muster, prompt: string, options: ChatOptions & TurnOptions, json: boolean) {
  const interrupt = new AbortController();
  // A second signal finds no handler, and ends Muster at once.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => interrupt.abort());
  const askOnTerminal = ({ tool, action, reason }: ApprovalRequest) =>
    ask(plain(`${reason ? `${reason}\n` : ""}Allow ${tool}: ${action}`), interrupt.signal);
  const approve = process.stdin.isTTY && process.stderr.isTTY && !json ? askOnTerminal : undefined;
  const print = json ? (event: unknown) => stdout.json(event) : turnPrinter(muster);
  for await (const event of muster.turn(prompt, { ...options, approve, signal: interrupt.signal })) {
    await print(event);
    const error = event.type === "turn.ended" && errorOf(event);
    if (error) throw error;
  }
}
