import { join, resolve } from "node:path";
import { userHome } from "../../core/home.ts";
import type { Program } from "../child.ts";
import type { RuntimeHost } from "../contract.ts";

/** The release that the adapter is tested against. An older one may ignore a setting that confines it. */
export const MINIMUM_VERSION = "2.1.358";

export const SIGN_IN = "Run `claude auth login`, or set ANTHROPIC_API_KEY.";

export const INSTALL = "Install or update it with `npm install -g @anthropic-ai/claude-code`.";

export const claudeProgram = ({ settings }: RuntimeHost): Program => ({
  title: "Claude Code",
  command: settings.runtimes.claude?.command ?? "claude",
  install: INSTALL,
});

/** Where Claude Code keeps the user's settings and transcripts. */
export const configDir = (host: RuntimeHost): string =>
  resolve(host.env.CLAUDE_CONFIG_DIR || join(userHome(host.env), ".claude"));
