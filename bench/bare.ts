import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { World } from "../test/support/scratch-world.ts";
import { succeeded } from "./bench.ts";

const turn = (world: World, command: string, args: string[]) =>
  succeeded(world.spawn(command, args, { stdin: "Go on with the release" }));

/** Options that confine a bare agent as Muster does by default: in a sandbox, with Muster's home hidden. */
export const confining = ({ musterHome }: World) => ({
  codex: [
    ...["-c", `permissions.hiding={extends=":workspace",filesystem={"${musterHome}"="deny"}}`],
    ...["-c", 'default_permissions="hiding"'],
  ],
  claude: [
    "--settings",
    JSON.stringify({
      sandbox: { enabled: true, failIfUnavailable: true, filesystem: { denyRead: [musterHome] } },
    }),
  ],
});

/** Starts a thread on an agent's own command line, and gives a task that continues it by one turn. */
export const bareThread = {
  async codex(world: World, options = ["-s", "workspace-write"]) {
    const exec = ["exec", "--json", ...options];
    const [{ thread_id }] = (await turn(world, "codex", [...exec, "-"])).events;
    return () => turn(world, "codex", [...exec, "resume", thread_id, "-"]);
  },
  async claude(world: World, options: string[] = []) {
    const id = randomUUID();
    const print = [
      "-p",
      "--verbose",
      "--output-format",
      "stream-json",
      "--permission-mode",
      "acceptEdits",
      ...options,
    ];
    await turn(world, "claude", [...print, "--session-id", id]);
    return () => turn(world, "claude", [...print, "--resume", id]);
  },
  async pi(world: World) {
    const args = ["--mode", "json", "--session", join(world.root, `${randomUUID()}.jsonl`)];
    await turn(world, "pi", args);
    return () => turn(world, "pi", args);
  },
};
