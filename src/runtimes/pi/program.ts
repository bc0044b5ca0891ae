import { resolve } from "node:path";
import { expandHome } from "../../core/home.ts";
import { checkSandbox } from "../access/sandbox.ts";
import { checkProgram, runCommand } from "../checks.ts";
import type { Program } from "../child.ts";
import type { Check, RuntimeHost } from "../contract.ts";

export const MINIMUM_VERSION = "1.8.0";
export const SIGN_IN =
  'Run "pi auth login PROVIDER", or set its API key in the environment. If an extension adds the provider, ' +
  "list it in runtimes.pi.extensions in config.toml. To use another model, pass --model.";

/**
 * Nothing of the project's `.pi` folder is loaded, even where Pi trusts it: an agent may have written it.
 * Extensions run outside the sandbox, so only those in Muster's settings load, and Pi's llama.cpp provider.
 */
export function isolation(host: RuntimeHost): string[] {
  const chosen = host.settings.runtimes.pi?.extensions ?? [];
  const extensions = [
    "builtin:llama.cpp",
    ...chosen.map((path) => resolve(host.home, expandHome(host.env, path))),
  ];
  return ["--offline", "--no-approve", "--no-extensions", ...extensions.flatMap((path) => ["-e", path])];
}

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
  const { stdout } = await runCommand(
    piProgram(host).command,
    [...isolation(host), "--list-models"],
    host.env,
  );
  const [heading, ...rows] = stdout.match(/^\S+/gm) ?? [];
  if (heading !== "provider")
    return { name: "sign-in", status: "fail", detail: "Pi has no model with credentials.", remedy: SIGN_IN };
  return { name: "sign-in", status: "ok", detail: `Credentials for ${[...new Set(rows)].join(", ")}` };
}
