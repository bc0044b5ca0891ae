import { join, resolve } from "node:path";
import { userHome } from "../../core/home.ts";
import { keysIn } from "../access/policy.ts";
import type { Program } from "../child.ts";
import type { RuntimeHost } from "../contract.ts";
import { Rollouts } from "./rollout/files.ts";

/** The oldest Codex that each transport accepts. `exec` needs only permission profiles. */
export const MINIMUM = { "app-server": "0.177.0", exec: "0.139.0" };

export const SIGN_IN = "Run `codex login`, or check the key of the provider in Codex's config.toml.";
export const FIX_SANDBOX =
  "Codex needs a sandbox short of full access. On Linux, install bubblewrap and allow user namespaces.";
export const USE_EXEC = `Update Codex, or set transport = "exec" under [runtimes.codex] in Muster's config.toml.`;

/** The user's Codex. */
export interface Install {
  program: Program;
  transport: keyof typeof MINIMUM;
  env: RuntimeHost["env"];
  /** The variables in `env` that hold keys. */
  keys: string[];
  rollouts: Rollouts;
}

export function installOf({ settings, env }: RuntimeHost): Install {
  const { command = "codex", transport = "app-server" } = settings.runtimes.codex ?? {};
  const home = resolve(env.CODEX_HOME || join(userHome(env), ".codex"));
  // Muster's tools are on loopback, where a proxy cannot reach them.
  const direct = [env.no_proxy ?? env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  const hasProxy = env.http_proxy ?? env.HTTP_PROXY ?? env.all_proxy ?? env.ALL_PROXY;
  return {
    program: { title: "Codex", command, install: "Install or update it: npm install -g @openai/codex" },
    transport,
    env: {
      ...env,
      // Codex runs in the workspace, where a relative path would mean another folder.
      ...(env.CODEX_HOME && { CODEX_HOME: home }),
      ...(hasProxy && { no_proxy: direct, NO_PROXY: direct }),
    },
    keys: keysIn({ settings, env }),
    rollouts: new Rollouts(home),
  };
}
