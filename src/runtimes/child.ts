import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { codeOf } from "../core/errors.ts";
import type { Failure } from "../core/events.ts";
import { type JsonObject, parseObject } from "./json.ts";
import { type Exit, type Launch, spawnTree } from "./process-tree.ts";

/** The most characters in one line of a runtime's output. A runtime that goes past it is stopped. */
const MAX_LINE = 64 * 1024 * 1024;
const STDERR_TAIL = 4000;
/** How long a runtime gets to exit by itself, and then again after SIGTERM. */
const GRACE_MS = 1500;

/** An agent's command-line program. */
export interface Program {
  /** Its name for people, such as "Claude Code". */
  title: string;
  command: string;
  /** How to install or update it, as a sentence. */
  install: string;
}

export interface ChildOptions extends Omit<Launch, "command"> {
  /** Called with each line of output that is a JSON object. Other lines are skipped. */
  onMessage(message: JsonObject): void;
}

export interface ChildExit extends Exit {
  /** The end of what it wrote to stderr. */
  stderr: string;
  /** What to report if the exit was not expected. */
  failure: Failure;
}

export interface Child {
  /** Writes one line of JSON. Does nothing once the program has gone. */
  send(message: unknown): void;
  /** Writes `text`, if any, and closes the program's input. */
  end(text?: string): void;
  /** Resolves after the last message, when nothing that the program started is left. Never rejects. */
  exited: Promise<ChildExit>;
  /** Closes its input, then sends SIGTERM, then SIGKILL. With `signal`, sends that at once as well. */
  stop(signal?: NodeJS.Signals): Promise<void>;
  /** Closes an idle program's input, and does not wait for it to exit. */
  release(): void;
}

/** Starts a program that speaks JSON Lines. A failure to start is reported by `exited`. */
export function startChild(program: Program, { onMessage, ...launch }: ChildOptions): Child {
  const { leader, ended, release } = spawnTree({ command: program.command, ...launch });
  let stderr = "";
  let overflow: Failure | undefined;

  leader.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR_TAIL);
  });
  readMessages(leader.stdout, onMessage, () => {
    overflow = { kind: "other", message: `${program.title} sent a message of more than 64 MB.` };
    leader.kill("SIGKILL");
  });
  const exited = ended.then((exit) => {
    const tail = stripVTControlCharacters(stderr).trim();
    return { ...exit, stderr: tail, failure: overflow ?? exitFailure(program, exit, tail) };
  });

  return {
    exited,
    send: (message) => void leader.stdin.write(`${JSON.stringify(message)}\n`),
    end: (text = "") => void leader.stdin.end(text),
    release() {
      leader.stdin.end();
      release();
    },
    async stop(signal) {
      leader.stdin.end();
      if (signal) leader.kill(signal);
      const term = setTimeout(() => leader.kill("SIGTERM"), GRACE_MS);
      const kill = setTimeout(() => leader.kill("SIGKILL"), 2 * GRACE_MS);
      await exited;
      clearTimeout(term);
      clearTimeout(kill);
    },
  };
}

/** Splits on `\n` alone: `readline` also splits at U+2028, which JSON strings may hold. */
function readMessages(output: Readable, onMessage: ChildOptions["onMessage"], onOverflow: () => void): void {
  let partial = "";
  const deliver = (line: string) => {
    const message = parseObject(line);
    if (message) onMessage(message);
  };
  output.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    lines.forEach(deliver);
    if (partial.length <= MAX_LINE) return;
    output.destroy();
    onOverflow();
  });
  output.on("end", () => deliver(partial));
}

export function startFailure({ title, command, install }: Program, error: Error): Failure {
  const cause = codeOf(error) === "ENOENT" ? "was not found" : `could not be run (${codeOf(error)})`;
  return { kind: "unavailable", message: `${title} is not available: "${command}" ${cause}.`, hint: install };
}

function exitFailure(program: Program, { code, signal, error }: Exit, stderr: string): Failure {
  if (error) return startFailure(program, error);
  const how = signal ? `was stopped by ${signal}` : `exited with code ${code}`;
  const lastWords = stderr.split("\n").slice(-5).join("\n");
  const message = `${program.title} ${how}${lastWords ? `: ${lastWords}` : "."}`;
  return { kind: "other", message, ...(signal && { crashed: true }) };
}
