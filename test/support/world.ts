import { onTestFinished } from "vitest";
import { World, type WorldOptions } from "./scratch-world.ts";

export * from "../../src/demo/scripted-model/index.ts";
export { gate, until } from "./until.ts";

/** A world that is removed when the current test ends. */
export async function createWorld(options?: WorldOptions) {
  const world = await World.create(options);
  onTestFinished(() => world.close());
  return world;
}
