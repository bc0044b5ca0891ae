import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { claudeRuntime } from "../../src/runtimes/claude/index.ts";
import { setUp } from "../conformance/subject.ts";

export { expectCompleted } from "../conformance/subject.ts";

export const withClaude = (worldOptions = {}) =>
  setUp({ name: "claude", runtime: claudeRuntime }, worldOptions);

/** Writes a file in the user's Claude Code folder. */
export const writeConfig = (world, name: string, content: string | object) =>
  world.write(
    join(world.home, ".claude", name),
    typeof content === "string" ? content : JSON.stringify(content),
  );

/** Takes a program off the world's PATH. Call it before the runtime connects. */
export function uninstall(world, program: string) {
  const folder = world.dir(`without-${program}`);
  const seen = new Set([program]);
  for (const source of world.env.PATH.split(":"))
    for (const name of readdirSync(source)) {
      if (!seen.has(name)) symlinkSync(join(source, name), join(folder, name));
      seen.add(name);
    }
  world.env.PATH = folder;
}

/** A turn taken in Claude Code itself. Resolves to the thread's id. */
export async function bareTurn(world, prompt: string, ...args: string[]) {
  const done = await world.spawn("claude", ["-p", "--output-format=json", ...args], { stdin: prompt }).done;
  return done.json.session_id;
}

/** Everything that follows `cursor` in a transcript, and where to go on. */
export async function readAll(transcripts, file, cursor = null) {
  const entries = [];
  for await (const batch of transcripts.read(file, cursor)) {
    entries.push(...batch.entries);
    cursor = batch.cursor;
  }
  return { entries, cursor, of: (type) => entries.filter((entry) => entry.type === type) };
}
