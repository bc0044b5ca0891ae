import { accessPolicy } from "../access/policy.ts";
import type { ConnectOptions, RuntimeHost } from "../contract.ts";
import type { Launch } from "../process-tree.ts";
import { accessSettings, hasSandbox } from "./access.ts";
import { readInstructions } from "./instructions.ts";
import { readUserSettings } from "./user-settings.ts";

/** Named one by one, because the default set can list and message the user's other sessions. */
const TOOLS = "Bash,Read,Edit,Write,NotebookEdit,Grep,Glob,WebFetch,WebSearch,Agent";

export interface ClaudeLaunch extends Omit<Launch, "command"> {
  sandboxed: boolean;
  /** Read once the process is booting. It goes over the pipe, since an argument's size is limited. */
  systemPrompt(): string;
}

export function planLaunch(host: RuntimeHost, options: ConnectOptions, threadId: string): ClaudeLaunch {
  const { access, model, resume } = options;
  const { cwd, folders } = accessPolicy(host, options);
  const checkout = folders.at(-1) ?? cwd;
  const sandboxed = access !== "full" && hasSandbox(host);
  const user = readUserSettings(host, checkout);
  const env = { ...host.env, ...user.env };
  const policy = accessPolicy({ ...host, env }, options);
  const settings = {
    ...user.forwarded,
    ...accessSettings(policy, sandboxed, user.deny),
  };

  return {
    cwd,
    args: [
      ...["--print", "--verbose", "--include-partial-messages"],
      ...["--input-format=stream-json", "--output-format=stream-json", "--permission-prompt-tool=stdio"],
      ...["--setting-sources", "", "--strict-mcp-config", `--settings=${JSON.stringify(settings)}`],
      `--tools=${TOOLS}`,
      // Otherwise a thread keeps the instructions of its first turn for ever.
      "--system-prompt-snapshot=off",
      ...(model === null ? [] : [`--model=${model}`]),
      `${resume ? "--resume" : "--session-id"}=${threadId}`,
    ],
    env: {
      // Its own ten retries would hold up a fallback for minutes.
      CLAUDE_CODE_MAX_RETRIES: "4",
      ...env,
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
      // Background work would start turns that nobody asked for.
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
      // The sandbox leaves a folder of its own wherever a command starts, and only this directory is swept.
      ...(sandboxed && { CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1" }),
      // Set when Muster itself runs under Claude Code, which refuses to be nested.
      CLAUDECODE: undefined,
    },
    sandboxed,
    systemPrompt: () =>
      [...readInstructions(host, { ...policy, checkout }), options.instructions].join("\n\n"),
  };
}
