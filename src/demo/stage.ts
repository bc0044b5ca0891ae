import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ScriptedModel } from "./scripted-model/index.ts";
import { PROJECT, type Stop } from "./tour.ts";

const settingsFor = (url: string) => `runtime = "native"

[runtimes.native]
model = "demo/scripted"

[providers.demo]
base_url = "${url}/v1"

[prices."demo/scripted"]
input = 3.0
cache_read = 0.3
output = 15.0
`;

export interface Performance {
  code: number | null;
  /** What the command printed, when that was captured. */
  stdout: string;
}

/** A throwaway home and repository, and a scripted model. Nothing of the user's is in reach of a command. */
export class Stage {
  private readonly project: string;
  private readonly env: NodeJS.ProcessEnv;

  private constructor(
    private readonly program: string,
    private readonly root: string,
    private readonly model: ScriptedModel,
  ) {
    const { PATH, TERM, NO_COLOR, TZ } = process.env;
    this.project = join(root, "shop");
    this.env = { PATH, TERM, NO_COLOR, TZ, HOME: root, GIT_CEILING_DIRECTORIES: root };
  }

  /** Lends `work` a stage on which to run `program`, and clears it away afterwards. */
  static async with(program: string, work: (stage: Stage) => Promise<void>): Promise<void> {
    const root = await realpath(await mkdtemp(join(tmpdir(), "muster-demo-")));
    let model: ScriptedModel | undefined;
    try {
      model = await ScriptedModel.start();
      const stage = new Stage(program, root, model);
      await stage.furnish();
      await work(stage);
    } finally {
      await model?.close();
      await rm(root, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** Runs a stop's command to its end. Unless captured, its output goes straight to the user. */
  async run({ args, moves = [], into }: Stop, options: { capture: boolean }): Promise<Performance> {
    this.model.script(...moves);
    const child = spawn(process.execPath, [this.program, ...args], {
      cwd: this.project,
      env: this.env,
      stdio: ["ignore", options.capture || into ? "pipe" : "inherit", "inherit"],
    });
    let stdout = "";
    child.stdout?.setEncoding("utf8").on("data", (text: string) => {
      stdout += text;
    });
    await once(child, "close");
    if (into) await writeFile(join(this.project, into), stdout);
    return { code: child.exitCode, stdout };
  }

  private async furnish(): Promise<void> {
    const home = join(this.root, ".muster");
    await mkdir(home, { mode: 0o700 });
    await writeFile(join(home, "config.toml"), settingsFor(this.model.url));
    await mkdir(this.project);
    for (const [name, text] of Object.entries(PROJECT)) await writeFile(join(this.project, name), text);
    // Without git the project is a plain folder, which works too.
    spawnSync("git", ["init", "--template="], { cwd: this.project, env: this.env, stdio: "ignore" });
  }
}
