import { accessSync, constants } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import type { Failure } from "../core/events.ts";
import { type Program, startFailure } from "./child.ts";
import type { Check, RuntimeHost } from "./contract.ts";
import { type Exit, spawnTree } from "./process-tree.ts";

type Env = RuntimeHost["env"];

const TIMEOUT_MS = 20_000;

export interface CommandResult extends Exit {
  stdout: string;
  stderr: string;
}

/** Runs a short command with no input, away from any project. Never rejects. */
export async function runCommand(command: string, args: string[], env: Env): Promise<CommandResult> {
  const { leader, ended } = spawnTree({ command, args, cwd: tmpdir(), env });
  leader.stdin.end();
  const timer = setTimeout(() => leader.kill("SIGKILL"), TIMEOUT_MS);
  const [stdout, stderr, exit] = await Promise.all([
    text(leader.stdout).catch(() => ""),
    text(leader.stderr).catch(() => ""),
    ended,
  ]);
  clearTimeout(timer);
  return { ...exit, stdout, stderr };
}

/** Whether `command` is on `PATH`, found without running it. */
export function isOnPath(command: string, env: Env): boolean {
  return (env.PATH ?? "").split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, command), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** Compares versions such as `2.1.358`. */
export const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, "en", { numeric: true }) < 0;

/** That the program is installed, and that `--version` gives at least `minimum`. */
export async function checkProgram(program: Program, minimum: string, env: Env): Promise<Check> {
  const fail = (detail: string): Check => ({
    name: "program",
    status: "fail",
    detail,
    remedy: program.install,
  });
  const { error, code, stdout, stderr } = await runCommand(program.command, ["--version"], env);
  if (error) return fail(startFailure(program, error).message);
  const version = code === 0 ? /\d+\.\d+\.\d+/.exec(stdout + stderr)?.[0] : undefined;
  if (!version) {
    const cause = /^\w*Error\b.{0,300}/m.exec(stderr)?.[0] ?? stderr.slice(-300);
    return fail(`"${program.command} --version" gave no version. ${cause}`.trim());
  }
  if (isOlder(version, minimum))
    return fail(`${program.title} ${version} is too old: Muster needs ${minimum} or later.`);
  return { name: "program", status: "ok", detail: `${program.title} ${version}` };
}

/** Explains an exit at start-up: `unavailable` if the program is missing or too old, else `failure`. */
export async function diagnose(
  program: Program,
  minimum: string,
  env: Env,
  failure: Failure,
): Promise<Failure> {
  const { status, detail } = await checkProgram(program, minimum, env);
  return status === "fail" ? { kind: "unavailable", message: detail, hint: program.install } : failure;
}
