import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { World } from "../test/support/scratch-world.ts";
import { succeeded } from "./bench.ts";

const turn = (world: World, command: string, args: string[]) =>
  succeeded(world.spawn(command, args, { stdin: "Go on with the release" }));

/** Starts a thread on an agent's own command line, and gives a task that continues it by one turn. */
export const bareThread = {
  async codex(world: World) {
    const exec = ["exec", "--json", "-s", "workspace-write"];
    const [{ thread_id }] = (await turn(world, "codex", [...exec, "-"])).events;
    return () => turn(world, "codex", [...exec, "resume", thread_id, "-"]);
  },
  async claude(world: World) {
    const id = randomUUID();
    const print = ["-p", "--verbose", "--output-format", "stream-json", "--permission-mode", "acceptEdits"];
    await turn(world, "claude", [...print, "--session-id", id]);
    return () => turn(world, "claude", [...print, "--resume", id]);
  },
  async pi(world: World) {
    const args = ["--mode", "json", "--session", join(world.root, `${randomUUID()}.jsonl`)];
    await turn(world, "pi", args);
    return () => turn(world, "pi", args);
  },
};
