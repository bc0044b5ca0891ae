import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { parse, stringify } from "smol-toml";
import { loadSettings } from "../../src/core/settings.ts";
import { ScriptedModel } from "../../src/demo/scripted-model/index.ts";
import { AGENTS, agentEnv, agentFiles, nativeSettings, searchPath } from "./agents.ts";
import { PROGRAM } from "./paths.ts";
import { processesIn, Running, type RunOptions } from "./processes.ts";

export interface WorldOptions {
  /** The agents that are installed. By default all. */
  agents?: string[];
  /** The repository's first commit. */
  files?: Record<string, string>;
  env?: RunOptions["env"];
  /** Added to Muster's `config.toml`. `null` leaves Muster with no home at all, as a new user has it. */
  settings?: object | string | null;
}

const isTable = (value) => value?.constructor === Object || (value && !Object.getPrototypeOf(value));
const merged = (base, changes) =>
  isTable(base) && isTable(changes)
    ? { ...base, ...Object.fromEntries(Object.keys(changes).map((k) => [k, merged(base[k], changes[k])])) }
    : changes;

/** A home, a repository and a scripted model, with an environment that inherits nothing. */
export class World {
  // Sandboxes leave /tmp writable, so a world there could not show that a write was refused.
  readonly root = realpathSync(mkdtempSync("/var/tmp/muster-"));
  readonly home = join(this.root, "home");
  readonly musterHome = join(this.home, ".muster");
  readonly repo = join(this.root, "repo");
  /** The first folder on PATH. */
  readonly bin = join(this.root, "bin");
  readonly model: ScriptedModel;
  readonly env: Record<string, string | undefined>;
  readonly #started: Running[] = [];

  static async create(options: WorldOptions = {}) {
    return new World(await ScriptedModel.start(), options);
  }

  private constructor(model: ScriptedModel, { agents = AGENTS, files, env, settings = {} }: WorldOptions) {
    this.model = model;
    this.env = {
      PATH: searchPath(this.bin, agents),
      HOME: this.home,
      TMPDIR: this.dir("tmp"),
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
      MUSTER_HOME: this.musterHome,
      ...agentEnv(this.home, model.url),
      ...env,
    };
    for (const [path, text] of Object.entries(agentFiles(model.url))) this.write(join(this.home, path), text);
    this.write(
      join(this.home, ".gitconfig"),
      "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n",
    );
    if (settings !== null) this.configure(settings);
    this.repository("repo", files);
  }

  /** Makes a folder beside the repository, and returns its path. */
  dir(name: string) {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  /** Makes a repository with one commit, and returns its path. */
  repository(name: string, files: Record<string, string> = { "README.md": "# Sample\n" }) {
    const path = this.dir(name);
    for (const [file, text] of Object.entries(files)) this.write(join(path, file), text);
    this.git("-C", path, "init", "--template=");
    this.git("-C", path, "add", ".");
    this.git("-C", path, "commit", "--quiet", "--allow-empty", "--message=Start");
    return path;
  }

  git(...args: string[]) {
    return execFileSync("git", args, { cwd: this.repo, env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  /** Writes a file and returns its path. Here and below, a relative path is in the repository. */
  write(file: string, content: string | Uint8Array, mode?: number) {
    const path = resolve(this.repo, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode });
    return path;
  }

  read(file: string) {
    return readFileSync(resolve(this.repo, file), "utf8");
  }

  exists(file: string) {
    return existsSync(resolve(this.repo, file));
  }

  /** Merges settings, as an object or as TOML, into Muster's `config.toml`. */
  configure(settings: object | string) {
    const path = join(this.musterHome, "config.toml");
    const current = this.exists(path) ? parse(this.read(path)) : nativeSettings(this.model.url);
    mkdirSync(this.musterHome, { recursive: true, mode: 0o700 });
    const changes = typeof settings === "string" ? parse(settings) : settings;
    this.write(path, stringify(merged(current, changes)), 0o600);
  }

  /** What an adapter is made from, for driving one directly. */
  async host() {
    const { MUSTER_DATABASE_URL: _, ...env } = this.env;
    return { settings: await loadSettings(this.musterHome), env, home: this.musterHome };
  }

  /** Starts any program on the world's PATH, by default in the repository. */
  spawn(command: string, args: string[], { cwd = this.repo, env, stdin }: RunOptions = {}) {
    const running = new Running(command, args, { cwd, env: { ...this.env, ...env }, stdin });
    this.#started.push(running);
    return running;
  }

  /** Starts the built program, on the Node that runs the tests. */
  start(args: string[], options?: RunOptions) {
    return this.spawn(process.execPath, [PROGRAM, ...args], options);
  }

  /** Runs the built program to its end. */
  muster(args: string[], options?: RunOptions) {
    return this.start(args, options).done;
  }

  /** The processes that are alive in this world. */
  processes() {
    return processesIn(this.root);
  }

  /** The agent program that a running Muster has started, if it has. */
  agentOf({ child: { pid } }: Running) {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").map(Number);
    return this.processes().find((process) => children.includes(process.pid));
  }

  async close() {
    for (const { child } of this.#started) child.kill("SIGKILL");
    for (const { pid } of this.processes()) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It went with its parent.
      }
    }
    await this.model.close();
    await rm(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
