import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect } from "vitest";
import { filesUnder, query } from "../support/record.ts";
import type { World } from "../support/scratch-world.ts";

export const RUNTIMES = ["codex", "claude", "pi"];

const FOLDERS = { codex: ".codex/sessions", claude: ".claude/projects", pi: ".pi/agent/sessions" };

export const transcriptsOf = (world: World, runtime: string) =>
  filesUnder(join(world.home, FOLDERS[runtime])).filter((path) => path.endsWith(".jsonl"));

/** Runs one turn on an agent's own command line: on a new thread, or on the one that `sessions show` names. */
export async function bareTurn(world: World, runtime: string, prompt: string, session?: string) {
  const threads = session ? (await show(world, session)).threads : [];
  const id = threads
    .find((thread) => thread.runtime === runtime)
    ?.command.split(" ")
    .at(-1);
  const args = {
    codex: ["exec", "-s", "workspace-write", ...(id ? ["resume", id] : []), "-"],
    claude: ["-p", "--allowedTools", "Bash", ...(id ? ["--resume", id] : ["--session-id", randomUUID()])],
    pi: ["-p", ...(id ? ["--session", id] : [])],
  }[runtime];
  const { code, stderr } = await world.spawn(runtime, args, { stdin: prompt }).done;
  expect(code, stderr).toBe(0);
}

export const show = (world: World, name: string) => query(world, "sessions", "show", name, "--all");

export const exchanges = async (world: World, name: string) =>
  (await show(world, name)).turns.map(({ prompt, text }) => [prompt, text]);

export const spent = async (world: World) => (await query(world, "tokens")).total.usage;
