import { expect } from "vitest";
import { loadSettings } from "../../src/core/settings.ts";
import type { Runtime, RuntimeHost } from "../../src/runtimes/contract.ts";
import { drive } from "../support/drive.ts";
import { createWorld } from "../support/world.ts";

export interface Subject {
  name: string;
  runtime(host: RuntimeHost): Runtime;
  /** Added to Muster's settings. */
  settings?: object;
  /** By default the runtime's own choice. */
  model?: string;
  /** Guards other programs' set-up files only where they exist, and so needs no stand-ins for them. */
  guardsExistingSetup?: boolean;
}

const defaults = await loadSettings("/nonexistent");

/** What the subject declares, which decides the rows that apply to it. */
export const capabilitiesOf = ({ runtime, settings }: Subject) =>
  runtime({ settings: { ...defaults, ...settings }, env: {}, home: "/nonexistent" }).can;

/** A world with the subject in it. Every connection goes on with the same conversation. */
export async function setUp(subject: Subject, worldOptions = {}) {
  const world = await createWorld({ settings: subject.settings, ...worldOptions });
  const runtime = subject.runtime(await world.host());
  const messages = [];
  const connect = (options = {}) =>
    drive(runtime, world, { model: subject.model ?? null, messages, ...options });

  /** One turn on a connection of its own. */
  async function turn(prompt: string, { history = [], ...options } = {}) {
    const connection = connect(options);
    const result = await connection.run(prompt, history);
    await connection.close();
    return result;
  }
  return { world, model: world.model, runtime, connect, turn };
}

export function expectCompleted(turn) {
  expect(turn.ended.failure).toBeUndefined();
  expect(turn.ended.status).toBe("completed");
}

/** Each of `words` as often as the request holds it, in the request's order. */
export const mentions = (request, words: string[]) => request.text.match(new RegExp(words.join("|"), "g"));
