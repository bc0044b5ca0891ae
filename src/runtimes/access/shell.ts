import { stripVTControlCharacters } from "node:util";
import { spawnTree } from "../process-tree.ts";
import { wasBlocked } from "./blocked.ts";
import { seekApproval } from "./guard.ts";
import { holdPlaceholders } from "./placeholders.ts";
import type { Policy } from "./policy.ts";
import { confinementOf, NO_RC, prepareSandbox, RUN_INPUT, SANDBOX_REMEDY, type Sandbox } from "./sandbox.ts";

const DEFAULT_SECONDS = 120;
export const MAX_SECONDS = 3600;
/** The characters kept from each end of a command's output. */
const KEPT = 15_000;

export interface CommandRequest {
  command: string;
  timeoutSeconds?: number;
  /** Ask the user to let it write anywhere and use the network. Hidden paths stay hidden. */
  escalate?: boolean;
  signal: AbortSignal;
}

export interface CommandOutcome {
  /** Both output streams, bounded, and a last line on how it ended if that was not well. */
  output: string;
  isError: boolean;
  denied?: true;
}

/** Runs one session's commands under its policy. Nothing that a command starts outlives it. */
export class Shell {
  private readonly sandboxes = new Map<string, Sandbox>();
  private warned = false;

  constructor(
    private readonly policy: Policy,
    private readonly notify: (notice: string) => void,
  ) {}

  async run(request: CommandRequest): Promise<CommandOutcome> {
    const { policy } = this;
    if (policy.access === "full") return execute(RUN_INPUT, policy, request);

    if (!request.escalate) {
      const letGo = await holdPlaceholders(policy);
      const outcome = await this.runConfined(request).finally(letGo);
      if (outcome) return outcome;
    }

    const sandbox = await this.sandbox(true);
    const reason =
      "line" in sandbox
        ? "The command would be free to write anywhere and use the network."
        : "There is no sandbox to run the command in.";
    const denial = await seekApproval(policy, { tool: "bash", action: request.command, reason });
    if (denial) return { output: denial, isError: true, denied: true };
    return execute("line" in sandbox ? sandbox.line : RUN_INPUT, policy, request);
  }

  /** `null` where there is no sandbox. */
  private async runConfined(request: CommandRequest): Promise<CommandOutcome | null> {
    const sandbox = await this.sandbox(false);
    if ("problem" in sandbox) return null;
    const { output, isError } = await execute(sandbox.line, this.policy, request);
    if (!wasBlocked(output, isError)) return { output, isError };
    const note = `[The sandbox blocks what ${this.policy.access} access does not allow.]`;
    return { output: `${output}\n${note}`, isError, denied: true };
  }

  private async sandbox(escalated: boolean): Promise<Sandbox> {
    const confinement = confinementOf(this.policy, escalated);
    const key = JSON.stringify(confinement);
    const sandbox = this.sandboxes.get(key) ?? (await prepareSandbox(confinement, this.policy.env));
    this.sandboxes.set(key, sandbox);
    if ("problem" in sandbox) this.warnOnce(sandbox.problem);
    return sandbox;
  }

  private warnOnce(problem: string): void {
    if (this.warned) return;
    this.warned = true;
    const effect = this.policy.approve ? "each command needs your approval" : "commands are denied";
    this.notify(`There is no sandbox (${problem}), so ${effect}. ${SANDBOX_REMEDY}`);
  }
}

/**
 * Sends both output streams through one pipe, which keeps their order and, unlike Node's sockets, can be
 * opened as /dev/stderr. A background job may hold it open, so the wait for its end is short.
 */
const withOnePipe = (line: string) => `exec > >(exec cat) 2>&1; relay=$!
(${line}); code=$?
exec >/dev/null 2>&1
for try in {1..50}; do kill -0 $relay || break; sleep 0.01; done
exit $code`;

async function execute(
  line: string,
  { cwd, env }: Policy,
  { command, signal, timeoutSeconds = DEFAULT_SECONDS }: CommandRequest,
): Promise<CommandOutcome> {
  if (signal.aborted) return { output: "[Interrupted.]", isError: true };
  const args = ["-c", withOnePipe(line)];
  const { leader, ended } = spawnTree({ command: "bash", args, cwd, env: { ...env, ...NO_RC } });
  const output = new BoundedText();
  leader.stdout.setEncoding("utf8").on("data", (text: string) => output.add(text));
  leader.stderr.resume();
  leader.stdin.end(command);

  let stopped: string | undefined;
  const stop = (why: string) => {
    stopped ??= why;
    leader.kill("SIGKILL");
  };
  const interrupt = () => stop("Interrupted");
  const seconds = Math.min(timeoutSeconds, MAX_SECONDS);
  const timer = setTimeout(() => stop(`Timed out after ${seconds} s`), seconds * 1000);
  signal.addEventListener("abort", interrupt);
  const exit = await ended;
  signal.removeEventListener("abort", interrupt);
  clearTimeout(timer);

  const text = stripVTControlCharacters(output.toString()).trimEnd();
  if (exit.code === 0) return { output: text || "[No output.]", isError: false };
  const how = stopped ?? exit.error?.message ?? `Exit ${exit.signal ?? `code ${exit.code}`}`;
  return { output: `${text}\n[${how}.]`.trimStart(), isError: true };
}

/** Keeps the start and the end of a text, however long it grows. */
class BoundedText {
  private head = "";
  private tail = "";
  private length = 0;

  add(text: string): void {
    const room = KEPT - this.head.length;
    this.head += text.slice(0, room);
    this.tail = (this.tail + text.slice(room)).slice(-KEPT);
    this.length += text.length;
  }

  toString(): string {
    const omitted = this.length - this.head.length - this.tail.length;
    const gap = omitted > 0 ? `\n[${omitted} characters left out.]\n` : "";
    return (this.head + gap + this.tail).toWellFormed();
  }
}
