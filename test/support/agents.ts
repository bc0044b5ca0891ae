import { existsSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { AGENT_BIN } from "./paths.ts";

export const AGENTS = ["codex", "claude", "pi"];
const KEY = "made-up-key";

/** Fills `bin` and returns a PATH on which the only agents are the pinned ones in `agents`. */
export function searchPath(bin: string, agents: string[]) {
  mkdirSync(bin);
  for (const name of [...agents, "node"]) symlinkSync(realpathSync(join(AGENT_BIN, name)), join(bin, name));
  const system = [...new Set(["/usr/bin", "/bin"].map((dir) => realpathSync(dir)))];
  if (!system.some((dir) => AGENTS.some((name) => existsSync(join(dir, name)))))
    return [bin, ...system].join(":");

  // This machine has an agent of its own there, so link to everything but that.
  const taken = new Set([...AGENTS, "node"]);
  for (const dir of system)
    for (const name of readdirSync(dir)) {
      if (!taken.has(name)) symlinkSync(join(dir, name), join(bin, name));
      taken.add(name);
    }
  return bin;
}

/** Files, by their place in the home, that point Codex and Pi at the model with no retries or telemetry. */
export const agentFiles = (url: string) => ({
  ".codex/config.toml": stringify({
    model: "gpt-5.5",
    model_provider: "mock",
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    features: { plugins: false },
    model_providers: {
      mock: { name: "mock", base_url: `${url}/v1`, request_max_retries: 0, stream_max_retries: 0 },
    },
  }),
  ".claude/settings.json": "{}",
  ".pi/agent/models.json": JSON.stringify({
    providers: {
      mock: {
        baseUrl: url,
        api: "anthropic-messages",
        apiKey: KEY,
        models: [{ id: "m", contextWindow: 1e6 }],
      },
    },
  }),
  ".pi/agent/settings.json": JSON.stringify({
    defaultProvider: "mock",
    defaultModel: "m",
    enableInstallTelemetry: false,
    retry: { enabled: false },
  }),
});

export const agentEnv = (home: string, url: string) => ({
  CODEX_HOME: join(home, ".codex"),
  CLAUDE_CONFIG_DIR: join(home, ".claude"),
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_MAX_RETRIES: "0",
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: KEY,
  OPENAI_BASE_URL: `${url}/v1`,
  PI_CODING_AGENT_DIR: join(home, ".pi/agent"),
  PI_OFFLINE: "1",
  PI_TELEMETRY: "0",
  SCRIPTED_KEY: KEY,
});

/** Settings for the native runtime: a provider named after each API, as in `--model chat/m`. */
export const nativeSettings = (url: string) => ({
  runtimes: { native: { model: "responses/gpt-5.5" } },
  providers: Object.fromEntries(
    [
      ["responses", "responses"],
      ["messages", "anthropic"],
      ["chat", "chat"],
    ].map(([name, api]) => [name, { api, base_url: `${url}/v1`, api_key_env: "SCRIPTED_KEY" }]),
  ),
});
