import { inject, onTestFinished } from "vitest";
import { World, type WorldOptions } from "./scratch-world.ts";

export * from "../../src/demo/scripted-model/index.ts";
export { gate, until } from "./until.ts";

/** A world that is removed when the current test ends. In a project with a login, it has a database too. */
export async function createWorld(options: WorldOptions = {}) {
  const login = inject("login");
  const url = login && (await (await import("../postgres/set-up.ts")).testDatabase()).url(login);
  const world = await World.create(
    url ? { ...options, env: { MUSTER_DATABASE_URL: url, ...options.env } } : options,
  );
  onTestFinished(() => world.close());
  return world;
}
