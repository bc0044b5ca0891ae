import { checkProgram, runCommand } from "../checks.ts";
import type { Check, RuntimeHost } from "../contract.ts";
import { parseObject, stringOf } from "../json.ts";
import { hasSandbox, INSTALL_SANDBOX, NO_SANDBOX } from "./access.ts";
import { claudeProgram, MINIMUM_VERSION, SIGN_IN } from "./program.ts";

const QUIET = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
const TRIAL = ["--ro-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc", "true"];

export async function checkClaude(host: RuntimeHost): Promise<Check[]> {
  const program = await checkProgram(claudeProgram(host), MINIMUM_VERSION, { ...host.env, ...QUIET });
  if (program.status === "fail") return [program];
  return [program, ...(await Promise.all([checkSignIn(host), checkSandbox(host)]))];
}

async function checkSignIn(host: RuntimeHost): Promise<Check> {
  const { stdout } = await runCommand(claudeProgram(host).command, ["auth", "status"], {
    ...host.env,
    ...QUIET,
  });
  const { loggedIn, authMethod } = parseObject(stdout) ?? {};
  return loggedIn === true
    ? { name: "sign-in", status: "ok", detail: `Signed in (${stringOf(authMethod) ?? "unknown method"})` }
    : { name: "sign-in", status: "fail", detail: "Claude Code is not signed in.", remedy: SIGN_IN };
}

async function checkSandbox(host: RuntimeHost): Promise<Check> {
  const works =
    hasSandbox(host) &&
    (process.platform === "darwin" || (await runCommand("bwrap", TRIAL, host.env)).code === 0);
  return works
    ? { name: "sandbox", status: "ok", detail: "Commands run in Claude Code's sandbox" }
    : { name: "sandbox", status: "warning", detail: NO_SANDBOX, remedy: INSTALL_SANDBOX };
}
