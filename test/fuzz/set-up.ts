import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { type Muster, MusterError, openMuster } from "../../src/index.ts";
import type { World } from "../support/scratch-world.ts";

export async function library(world: World, options = {}) {
  const muster = await openMuster({ env: world.env, cwd: world.repo, ...options });
  onTestFinished(() => muster.close());
  return muster;
}

/** Whatever got into a session can be shown, searched and costed, and another store takes its export. */
export async function expectUsable(muster: Muster, name: string, elsewhere: Muster) {
  const { turnCount } = await muster.sessions.show(name);
  await muster.search("heron", { session: name });
  expect((await muster.tokens()).total.costUsd ?? 0).toBeGreaterThanOrEqual(0);
  await text(muster.sessions.export(name, { markdown: true }));
  const copy = await elsewhere.sessions.import(Readable.from(muster.sessions.export(name)));
  expect(copy.turns).toBe(turnCount);
  expect({}).not.toHaveProperty("polluted");
}

/** The result, or `undefined` after a refusal. Any other error fails the test. */
export async function unlessRefused<Result>(work: () => Result) {
  try {
    return await work();
  } catch (error) {
    if (error instanceof MusterError) return undefined;
    throw error;
  }
}
