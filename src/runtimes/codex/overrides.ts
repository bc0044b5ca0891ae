import { existsSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_SETUP } from "../access/policy.ts";
import type { ConnectOptions } from "../contract.ts";
import { type JsonObject, objectOf } from "../json.ts";
import type { Install } from "./install.ts";

type Confined = Pick<ConnectOptions, "access" | "cwd" | "hidden">;
type Value = string | number | boolean | Value[] | { [key: string]: Value };

/** Settings that hold for one process, over the user's own. Their config.toml is never written. */
export type Overrides = Record<string, Value>;

export const PROFILE = "muster";
/** The name of Muster's tool server where the user's settings have taken its own. */
export const SPARE_SERVER = "muster_session";

/** Codex guards `.git` and its own folder by itself. */
const OTHERS_SETUP = PROJECT_SETUP.filter((name) => name !== ".git" && name !== ".codex");

function profileOf({ access, cwd, hidden }: Confined): Value {
  if (access === "full") return { filesystem: { ":root": "write" }, network: { enabled: true } };
  // Guarding a missing one would take a stand-in in the user's directory for the whole turn.
  const frozen = access === "read-only" ? [] : OTHERS_SETUP.map((name) => join(cwd, name)).filter(existsSync);
  return {
    extends: access === "read-only" ? ":read-only" : ":workspace",
    filesystem: Object.fromEntries([
      ...frozen.map((path) => [path, "read"]),
      ...hidden.map((path) => [path, "deny"]),
    ]),
  };
}

/** Codex's plain sandbox modes can read the whole disk. Only a permission profile can hide a folder. */
export function confinement({ keys }: Install, options: Confined): Overrides {
  const withheld = options.access === "full" ? [] : keys;
  return {
    ...Object.fromEntries(withheld.map((name) => [`shell_environment_policy.set.${name}`, ""])),
    [`permissions.${PROFILE}`]: profileOf(options),
    default_permissions: PROFILE,
    "features.unbounded_connection_retries": false,
    // A goal starts further turns by itself, which no one would record.
    "features.goals": false,
    // Codex's own memory would carry one session's words into another, past Muster's scopes.
    "features.memories": false,
    "memories.generate_memories": false,
  };
}

/** Offers Muster's tools directly and unasked. Called from a script, their output would pass for its own. */
export function toolServer(config: JsonObject, connection: Overrides): Overrides {
  const server = {
    ...connection,
    required: true,
    default_tools_approval_mode: "approve",
    omit_tools_from: ["deferred", "code_mode"],
  };
  if (!objectOf(config.mcp_servers).muster) return { "mcp_servers.muster": server };
  // The user has given Codex `muster mcp`, which is bound to no session. The two entries would be merged.
  return { "mcp_servers.muster.enabled": false, [`mcp_servers.${SPARE_SERVER}`]: server };
}

export const asFlags = (overrides: Overrides): string[] =>
  Object.entries(overrides).flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]);

function inlineToml(value: Value): string {
  if (typeof value !== "object" || Array.isArray(value)) return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}=${inlineToml(each)}`);
  return `{${fields.join(",")}}`;
}
