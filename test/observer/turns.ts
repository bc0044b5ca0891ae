import { expect } from "vitest";
import { run, say } from "../support/world.ts";

export const CHAT = ["chat", "--session", "work", "--runtime", "native", "--access", "full"];

/** Runs a turn of the built program in which the agent runs `command`. */
export async function shellTurn(world, command, args = [], options = {}) {
  world.model.script(run(command), say("Done."));
  const turn = await world.muster([...CHAT, ...args, "--json", "go"], options);
  expect(turn.ended.status).toBe("completed");
  return turn;
}
