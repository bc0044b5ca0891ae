import { checkSandbox } from "../access/sandbox.ts";
import { checkProgram, runCommand } from "../checks.ts";
import type { Program } from "../child.ts";
import type { Check, RuntimeHost } from "../contract.ts";

export const MINIMUM_VERSION = "1.8.0";
export const SIGN_IN = 'Run "pi auth login PROVIDER", or set the provider\'s API key in the environment.';

/**
 * Only Pi's own code runs. Nothing of the project's `.pi` folder is loaded, even where Pi trusts it: an agent
 * may have written it. The one built-in extension that stays is a model provider.
 */
export const ISOLATED = ["--offline", "--no-approve", "--no-extensions", "-e", "builtin:llama.cpp"];

export const piProgram = ({ settings }: RuntimeHost): Program => ({
  title: "Pi",
  command: settings.runtimes.pi?.command ?? "pi",
  install: 'Run "npm install -g @earendil-works/pi-coding-agent" with Node 22.19 or later, which Pi needs.',
});

export async function checkPi(host: RuntimeHost): Promise<Check[]> {
  const program = await checkProgram(piProgram(host), MINIMUM_VERSION, host.env);
  if (program.status === "fail") return [program];
  return [program, ...(await Promise.all([checkSignIn(host), checkSandbox(host.env)]))];
}

/** Pi lists only the models that it has credentials for, one a row under a heading. */
async function checkSignIn(host: RuntimeHost): Promise<Check> {
  const { stdout } = await runCommand(piProgram(host).command, [...ISOLATED, "--list-models"], host.env);
  const [heading, ...rows] = stdout.match(/^\S+/gm) ?? [];
  if (heading !== "provider")
    return { name: "sign-in", status: "fail", detail: "Pi has no model with credentials.", remedy: SIGN_IN };
  return { name: "sign-in", status: "ok", detail: `Credentials for ${[...new Set(rows)].join(", ")}` };
}
