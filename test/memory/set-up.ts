import { expect, onTestFinished } from "vitest";
import { openMuster } from "../../src/index.ts";
import { storeBytes } from "../support/record.ts";
import { createWorld } from "../support/world.ts";

export const RUNTIMES = ["codex", "claude", "pi", "native"];

/** A world whose sessions run on `runtime`, with the commands that these tests use most. */
export async function setUp(runtime = "native", options = {}) {
  const world = await createWorld({ ...options, settings: { runtime, ...options.settings } });

  async function succeed(args: string[], options?) {
    const result = await world.muster(["--json", ...args], options);
    expect(result.code, result.stderr + result.stdout).toBe(0);
    return result;
  }

  /** The library, as another caller or in another directory. */
  async function open(identity = {}) {
    const muster = await openMuster({ env: world.env, cwd: world.repo, ...identity });
    onTestFinished(() => muster.close());
    return muster;
  }

  return {
    world,
    model: world.model,
    open,
    memory: (await open()).memory,
    muster: async (...args: string[]) => (await succeed(args)).json,
    /** Runs a turn of the built program. `sent` is all that the model was last given. */
    async chat(args: string[], options?) {
      const { ended, events } = await succeed(["chat", ...args], options);
      const notices = events.flatMap((event) => (event.type === "notice" ? event.text : [])).join("\n");
      return { ended, events, notices, sent: world.model.last.text };
    },
    stored: async () => storeBytes(world),
  };
}

export const count = (text: string, part: string) => text.split(part).length - 1;

export const textsOf = (memories) => memories.map(({ text }) => text);
