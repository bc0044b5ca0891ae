import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { until } from "./until.ts";

export interface RunOptions {
  cwd?: string;
  /** Added to the world's environment. `undefined` takes a variable out. */
  env?: Record<string, string | undefined>;
  /** Written to stdin, which is then closed. `null` leaves it open. */
  stdin?: string | Uint8Array | null;
}

/** A process, with what it has printed so far. */
export class Running {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves to this, once the process has ended. */
  readonly done: Promise<this>;
  stdout = "";
  stderr = "";
  #closed = false;

  constructor(command: string, args: string[], { cwd, env, stdin = "" }: RunOptions) {
    this.child = spawn(command, args, { cwd, env });
    for (const name of ["stdout", "stderr"] as const)
      this.child[name].setEncoding("utf8").on("data", (text) => {
        this[name] += text;
      });
    // A program may well exit without reading its input.
    this.child.stdin.on("error", () => {});
    if (stdin !== null) this.child.stdin.end(stdin);
    this.done = once(this.child, "close").then(() => {
      this.#closed = true;
      return this;
    });
  }

  get code() {
    return this.child.exitCode;
  }

  /** Stdout as one JSON value. */
  get json() {
    if (!this.stdout) throw new Error(`No output (exit ${this.code}): ${this.stderr}`);
    return JSON.parse(this.stdout);
  }

  /** Each whole line of stdout as JSON. */
  get events() {
    const lines = this.stdout.split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  /** The `turn.ended` event. */
  get ended() {
    const event = this.events.findLast(({ type }) => type === "turn.ended");
    if (!event) throw new Error(`No turn ended (exit ${this.code}): ${this.stderr}`);
    return event;
  }

  /** Waits for an event of this type. */
  event(type: string) {
    return this.#until(() => this.events.find((event) => event.type === type), `a ${type} event`);
  }

  /** Waits for a match on stdout or stderr. */
  printed(pattern: RegExp) {
    return this.#until(() => pattern.exec(this.stdout) ?? pattern.exec(this.stderr), pattern);
  }

  /** Sends a signal and waits for the process to end. */
  kill(signal: NodeJS.Signals = "SIGTERM") {
    this.child.kill(signal);
    return this.done;
  }

  #until<T>(probe: () => T, what: unknown) {
    return until(() => {
      const found = probe();
      if (!found && this.#closed) throw new Error(`Exit ${this.code} before ${what}: ${this.stderr}`);
      return found;
    });
  }
}

/** The live processes that work in `root` or below it. */
export function processesIn(root: string) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid)
    .flatMap((pid) => {
      try {
        if (!`${readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${root}/`)) return [];
        const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
        return [{ pid: Number(pid), command }];
      } catch {
        // It has just ended, or is another user's.
        return [];
      }
    });
}
