import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { MusterError } from "./errors.ts";
import type { Price } from "./prices.ts";

export interface RuntimeSettings {
  /** The program to run: a name on `PATH`, or a path. */
  command?: string;
}

export interface ProviderSettings {
  api: "chat" | "responses" | "anthropic";
  baseUrl: string;
  apiKeyEnv?: string;
}

/** The contents of `config.toml`. */
export interface Settings {
  runtime?: string;
  identity: { tenant?: string; user?: string; roles?: string[] };
  runtimes: {
    codex?: RuntimeSettings & { transport?: "app-server" | "exec" };
    claude?: RuntimeSettings;
    /** `extensions` are paths of Pi extensions to load, such as one that adds a model provider. */
    pi?: RuntimeSettings & { extensions?: string[] };
    native?: { model?: string; maxSteps?: number };
  };
  providers: Record<string, ProviderSettings>;
  prices: Record<string, Price>;
  /** Context windows in tokens, by model. */
  windows: Record<string, number>;
  observer: {
    /** Ignored directories to observe anyway, and directories to leave out, as `.gitignore` patterns. */
    include?: string[];
    prune?: string[];
    maxFiles?: number;
    maxReadMb?: number;
    maxStoreMb?: number;
    /** Observe a home or root folder too. */
    anyFolder?: boolean;
    /** Hash every file on every scan. */
    rehash?: boolean;
  };
}

const LARGEST_FILE_BYTES = 1_000_000;

const DEFAULTS: Settings = {
  identity: {},
  runtimes: {},
  providers: {},
  prices: {},
  windows: {},
  observer: {},
};

export async function loadSettings(home: string): Promise<Settings> {
  const path = join(home, "config.toml");
  const stats = existsSync(path) && statSync(path);
  if (!stats) return DEFAULTS;
  if (!stats.isFile() || stats.size > LARGEST_FILE_BYTES)
    throw new MusterError("invalid", `${path} is ${stats.isFile() ? "larger than 1 MB" : "not a file"}.`);
  // Most homes have no settings, and need not load the parser.
  const { parseSettings } = await import("./settings-file.ts");
  return { ...DEFAULTS, ...parseSettings(new TextDecoder().decode(readFileSync(path)), path) };
}
