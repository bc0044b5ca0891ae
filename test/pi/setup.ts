import { join } from "node:path";
import { expect } from "vitest";
import { piRuntime } from "../../src/runtimes/pi/index.ts";
import { setUp } from "../conformance/subject.ts";

export const jsonLines = (records: object[]) =>
  records.map((record) => `${JSON.stringify(record)}\n`).join("");

export const ofType = (entries, type: string) => entries.filter((entry) => entry.type === type);

export async function setUpPi({ env = {}, ...options } = {}) {
  // Without this key, the scripted provider is the only one that Pi could fall back to.
  const pi = await setUp(
    { name: "pi", runtime: piRuntime },
    { ...options, env: { ANTHROPIC_API_KEY: undefined, ...env } },
  );
  const { world, runtime } = pi;
  const agentFile = (name: string) => join(world.home, ".pi/agent", name);

  return {
    ...pi,
    agentFile,
    transcripts: runtime.transcripts,

    configurePi(changes: object) {
      const path = agentFile("settings.json");
      world.write(path, JSON.stringify({ ...JSON.parse(world.read(path)), ...changes }));
    },

    /** Changes the scripted provider, or adds a copy of it under another name. */
    configureProvider(name: string, changes: object) {
      const path = agentFile("models.json");
      const { providers } = JSON.parse(world.read(path));
      world.write(
        path,
        JSON.stringify({ providers: { ...providers, [name]: { ...providers.mock, ...changes } } }),
      );
    },

    /** Runs Pi as its user would, with no Muster. */
    async bare(...args: string[]) {
      const { code, stderr } = await world.spawn("pi", ["-p", ...args], { stdin: "" }).done;
      expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    },

    pathOf: async (id: string) => (await runtime.transcripts.find(id)).path,

    async readThread(id: string, from: string | null = null) {
      const entries = [];
      let cursor = from;
      for await (const batch of runtime.transcripts.read(await runtime.transcripts.find(id), from)) {
        entries.push(...batch.entries);
        cursor = batch.cursor;
      }
      return { entries, cursor, texts: entries.flatMap(({ text }) => text ?? []) };
    },
  };
}
