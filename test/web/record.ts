import { placeOf } from "../../src/session/checkout.ts";
import { createSession } from "../../src/session/create.ts";
import { SessionLog } from "../../src/session/log.ts";
import { openServices } from "../../src/store/services.ts";

/** The events of a whole turn. */
export function turn(prompt: string, { model = "m", costUsd = 1, input = 1000, daysAgo = 0, waste } = {}) {
  const usage = { input, cacheRead: 0, cacheWrite: 0, output: 10, reasoning: 0 };
  const now = new Date();
  const at = now.setDate(now.getDate() - daysAgo);
  return [
    { type: "turn.started", runtime: "native" },
    { type: "prompt", text: prompt },
    { type: "usage", runtime: "native", model, usage, costUsd },
    { type: "turn.ended", status: "completed", runtime: "native", model, waste },
  ].map((event) => ({ ...event, at }));
}

/** Writes sessions, by name, straight into a world's store: more turns and days than a test could run. */
export async function record(world, sessions: Record<string, object[][]>) {
  const services = await openServices({ env: world.env, cwd: world.repo });
  for (const [name, turns] of Object.entries(sessions)) {
    const session = await createSession(services.store.db, services, name, {
      ...placeOf(world.repo),
      runtime: "native",
    });
    await new SessionLog(services, session).append(turns.flat());
  }
  await services.store.close();
}

export const times = <T>(count: number, make: (number: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index + 1));
