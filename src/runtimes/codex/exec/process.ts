import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Channel } from "../../../core/channel.ts";
import { type Child, startChild } from "../../child.ts";
import type { ConnectOptions } from "../../contract.ts";
import type { JsonObject } from "../../json.ts";
import type { LoopbackServer } from "../../mcp/loopback.ts";
import { withoutLauncher } from "../binary.ts";
import type { Install } from "../install.ts";
import { joinInstructions } from "../instructions.ts";
import { asFlags, confinement, type Overrides, toolServer } from "../overrides.ts";
import { projectRoot } from "../project.ts";

const TOKEN_VARIABLE = "MUSTER_TOOLS_TOKEN";
/** Nothing is printed when Codex takes the prompt or finishes a request, so the rollout needs polling. */
const POLL_MS = 100;

export interface ExecProcess {
  child: Child;
  /** What Codex prints, with an empty message now and then. Ends when the process has. */
  messages: AsyncIterator<JsonObject>;
}

/** The settings that Muster builds on, where the user has any. A file that does not parse is Codex's to report. */
export async function usersConfig({ rollouts }: Install): Promise<JsonObject> {
  try {
    const source = await readFile(join(rollouts.home, "config.toml"), "utf8");
    if (!/developer_instructions|project_root_markers|muster/.test(source)) return {};
    return (await import("smol-toml")).parse(source.trimStart());
  } catch {
    return {};
  }
}

/** Starts `codex exec`, which then waits for the prompt on its input. */
export function startExec(
  install: Install,
  options: ConnectOptions,
  config: JsonObject,
  tools: LoopbackServer | null,
): ExecProcess {
  const { cwd, model, resume } = options;
  const instructions = joinInstructions(config.developer_instructions, options.instructions);
  // Any user can read a process's arguments, so the token is in its environment, blanked for commands.
  const toolSettings: Overrides | null = tools && {
    ...toolServer(config, { url: tools.url, bearer_token_env_var: TOKEN_VARIABLE }),
    [`shell_environment_policy.set.${TOKEN_VARIABLE}`]: "",
  };
  const channel = new Channel<JsonObject>();
  const child = startChild(withoutLauncher(install), {
    args: [
      ...["exec", "--json", "--skip-git-repo-check", "--cd", cwd],
      ...asFlags({
        ...confinement(install, options),
        ...projectRoot(cwd, config),
        ...toolSettings,
        approval_policy: "never",
      }),
      ...asFlags(instructions ? { developer_instructions: instructions } : {}),
      ...(model ? [`--model=${model}`] : []),
      ...(resume ? ["resume", resume.id] : []),
      "-",
    ],
    cwd,
    env: { ...install.env, [TOKEN_VARIABLE]: tools?.token },
    onMessage: (message) => channel.push(message),
  });
  const poll = setInterval(() => channel.push({}), POLL_MS);
  void child.exited.then(() => {
    clearInterval(poll);
    channel.close();
  });
  return { child, messages: channel[Symbol.asyncIterator]() };
}
