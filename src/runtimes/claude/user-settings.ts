import { join } from "node:path";
import type { RuntimeHost } from "../contract.ts";
import { type JsonObject, objectOf, parseObject } from "../json.ts";
import { textOf } from "./files.ts";
import { configDir } from "./program.ts";

/** Sign-in, the choice of model and matters of taste: nothing here grants the agent anything. */
const FORWARDED = new Set([
  "apiKeyHelper",
  "awsAuthRefresh",
  "awsCredentialExport",
  "gcpAuthRefresh",
  "forceLoginMethod",
  "forceLoginOrgUUID",
  "model",
  "availableModels",
  "fallbackModel",
  "modelOverrides",
  "modelSettings",
  "effortLevel",
  "alwaysThinkingEnabled",
  "language",
  "attribution",
  "includeCoAuthoredBy",
]);

export interface UserSettings {
  forwarded: JsonObject;
  /** These may hold keys, so they go into the environment and never into an argument. */
  env: Record<string, string>;
  /** Deny rules only narrow access, so the project's count as well as the user's. */
  deny: string[];
}

/** Claude Code is told to load no settings, since allow rules and hooks would come too. This is the rest. */
export function readUserSettings(host: RuntimeHost, checkout: string): UserSettings {
  const read = (...path: string[]) => parseObject(textOf(join(...path))) ?? {};
  const user = read(configDir(host), "settings.json");
  const project = ["settings.json", "settings.local.json"].map((name) => read(checkout, ".claude", name));
  return {
    forwarded: Object.fromEntries(Object.entries(user).filter(([key]) => FORWARDED.has(key))),
    env: Object.fromEntries(Object.entries(objectOf(user.env)).map(([name, value]) => [name, String(value)])),
    deny: [user, ...project]
      .flatMap(({ permissions }) => objectOf(permissions).deny)
      .filter((rule) => typeof rule === "string"),
  };
}
