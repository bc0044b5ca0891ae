import { resolve } from "node:path";
import { withoutDatabase } from "./database-url.ts";
import { homeIn } from "./home.ts";
import { loginFiles } from "./login-files.ts";
import { loadSettings, type Settings } from "./settings.ts";

export interface HostOptions {
  /** Muster's home. Default: `MUSTER_HOME`, or `~/.muster`. */
  home?: string;
  /** The directory that counts as "here". Default: the process's own. */
  cwd?: string;
  /** The environment that Muster reads, and runtimes get. Default: the process's own. */
  env?: Record<string, string | undefined>;
}

/** Where Muster runs: all that it knows before it opens the store. */
export interface Host {
  home: string;
  cwd: string;
  /** Safe to give to a child process: it never holds the database's address. */
  env: Record<string, string | undefined>;
  settings: Settings;
  /** Files that would let an agent log in to a database. */
  loginFiles(): string[];
}

export async function loadHost(options: HostOptions): Promise<Host> {
  const given = options.env ?? process.env;
  const env = withoutDatabase(given);
  const home = resolve(options.home ?? homeIn(env));
  return {
    home,
    cwd: resolve(options.cwd ?? "."),
    env,
    settings: await loadSettings(home),
    loginFiles: () => loginFiles(given),
  };
}
