import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { openMuster } from "../../src/index.ts";
import { World } from "../support/scratch-world.ts";
import { createDatabase } from "./cluster.ts";
import { POSTGRES_BIN } from "./programs.ts";

/** A database in the project's cluster, which is dropped when the current test ends. */
export async function testDatabase(template?: string) {
  const database = await createDatabase(inject("postgres"), template);
  onTestFinished(database.drop);
  return database;
}

/** A machine that reaches the team's database at `url`, or without one uses SQLite. */
export async function machineAt(url?: string, runtime = "native") {
  const world = await World.create({ env: { MUSTER_DATABASE_URL: url }, settings: { runtime } });
  onTestFinished(() => world.close());
  return world;
}

/** The library on that machine. */
export async function libraryOn(world: World, url = world.env.MUSTER_DATABASE_URL, options = {}) {
  const muster = await openMuster({
    env: { ...world.env, MUSTER_DATABASE_URL: url },
    cwd: world.repo,
    ...options,
  });
  onTestFinished(() => muster.close());
  return muster;
}

export async function eventsOf(turn) {
  const events = [];
  for await (const event of turn) events.push(event);
  return events;
}

/** Runs each statement on its own in `psql`, and gives a line for each row, count or error. */
export async function psql(world: World, url: string, statements: string[]) {
  const stdin = ["set search_path = muster", ...statements].map((text) => `${text};\n`).join("");
  const script = ['"$0" --no-psqlrc --tuples-only --no-align --set VERBOSITY=terse "$1" 2>&1'];
  const { stdout } = await world.spawn("sh", ["-c", ...script, join(POSTGRES_BIN, "psql"), url], { stdin })
    .done;
  return stdout.trimEnd().split("\n").slice(1);
}
