import { existsSync } from "node:fs";
import { builtFile } from "../../core/built-file.ts";
import { isOnPath, runCommand } from "../checks.ts";
import type { Check, RuntimeHost } from "../contract.ts";
import { type Policy, protectedPaths } from "./policy.ts";

type Env = RuntimeHost["env"];

export interface Confinement {
  command: string;
  hidden: string[];
  /** `null` lifts the limits on writes and on the network, and leaves `hidden` hidden. */
  limits: { writable: string[]; frozen: string[] } | null;
}

/** The shell line that runs a script from standard input in the sandbox, or why there is no sandbox. */
export type Sandbox = { line: string } | { problem: string };

/** From standard input, a script needs no quoting and has no limit on its length. */
export const RUN_INPUT = `IFS= read -rd '' MUSTER_SCRIPT; eval "$MUSTER_SCRIPT"`;

/** A top-level bash takes a socket on its input for a remote login, and runs `.bashrc`, which may set keys. */
export const NO_RC = { SHLVL: "2" };

export const SANDBOX_REMEDY =
  "On Linux, install bubblewrap (apt install bubblewrap) and allow it to make user namespaces.";

const DEVICES = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"];

export function confinementOf(policy: Policy, escalated: boolean): Confinement {
  const { writable, hidden } = policy;
  // For a missing path the library would make a stand-in that nothing removes.
  const frozen = [...protectedPaths(policy), ...hidden].filter(existsSync);
  return {
    command: RUN_INPUT,
    hidden,
    limits: escalated ? null : { writable: [...writable, ...DEVICES], frozen },
  };
}

/** Makes the sandbox and tries it, as a kernel or a container may refuse one that is installed. */
export async function prepareSandbox(confinement: Confinement, env: Env): Promise<Sandbox> {
  if (process.platform === "linux" && !isOnPath("bwrap", env)) return { problem: "bwrap is not installed" };
  const program = builtFile("sandbox.js");
  const fromRoot = ["-c", 'cd / && exec "$@"', "sh", process.execPath, program, JSON.stringify(confinement)];
  const made = await runCommand("/bin/sh", fromRoot, { PATH: env.PATH, HOME: env.HOME });
  const tried =
    made.code === 0 ? await runCommand("/bin/sh", ["-c", made.stdout], { ...env, ...NO_RC }) : made;
  if (tried.code === 0) return { line: made.stdout };
  const cause = /^(?:\w*Error|bwrap|apply-seccomp|sandbox-exec): .*/m.exec(tried.stderr)?.[0];
  return { problem: cause ?? "it did not start" };
}

/** The doctor's check, for each runtime whose commands run here. */
export async function checkSandbox(env: Env): Promise<Check> {
  const limits = { writable: DEVICES, frozen: [] };
  const sandbox = await prepareSandbox({ command: RUN_INPUT, hidden: [], limits }, env);
  if ("line" in sandbox) return { name: "sandbox", status: "ok", detail: "Commands run in a sandbox" };
  const detail = `No sandbox (${sandbox.problem}): each command needs approval.`;
  return { name: "sandbox", status: "warning", detail, remedy: SANDBOX_REMEDY };
}
