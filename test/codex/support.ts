import { parse, stringify } from "smol-toml";
import { addUsage, NO_USAGE } from "../../src/core/usage.ts";
import { codexRuntime } from "../../src/runtimes/codex/index.ts";
import { setUp } from "../conformance/subject.ts";
import { until } from "../support/until.ts";

export const TRANSPORTS = ["app-server", "exec"];

/** A model that calls its tools from a script, as Codex's default does. */
export const SCRIPTING_MODEL = "gpt-6.3-astra";

export async function withCodex(transport = "app-server", worldOptions = {}) {
  const settings = { runtimes: { codex: { transport } } };
  const parts = await setUp({ name: "codex", runtime: codexRuntime, settings }, worldOptions);
  const { world, runtime } = parts;
  const configPath = `${world.env.CODEX_HOME}/config.toml`;
  return {
    ...parts,
    configPath,
    transcripts: runtime.transcripts,
    pathOf: async (id) => (await runtime.transcripts.find(id)).path,

    /** A turn whose Codex has exited, so that its files can be looked at or changed. */
    async turn(prompt, options) {
      const result = await parts.turn(prompt, options);
      await until(() => !world.processes().some(({ command }) => command.includes("default_permissions")));
      return result;
    },

    /** Edits the user's own Codex settings. */
    configure(edit) {
      const config = parse(world.read(configPath));
      edit(config);
      world.write(configPath, stringify(config));
    },

    /** A turn of Codex by itself. Gives the thread's id. */
    async bare(prompt, ...args) {
      const exec = await world.spawn("codex", ["exec", "--json", ...args, "-"], { stdin: prompt }).done;
      if (exec.code !== 0) throw new Error(exec.stderr);
      return exec.events[0].thread_id;
    },
  };
}

export async function readAll(transcripts, file, from = null) {
  let [entries, cursor] = [[], from];
  for await (const batch of transcripts.read(file, from))
    [entries, cursor] = [entries.concat(batch.entries), batch.cursor];
  const of = (type) => entries.filter((entry) => entry.type === type);
  const usage = of("usage").reduce((total, entry) => addUsage(total, entry.usage), NO_USAGE);
  return { entries, cursor, of, usage, texts: (type) => of(type).map(({ text }) => text) };
}

export const readThread = async (transcripts, id, cursor = null) =>
  readAll(transcripts, await transcripts.find(id), cursor);

/** The steps and requests among live events or transcript entries, for comparing the two. */
export const workIn = (events) =>
  events.filter(({ type }) => /^(reply|tool\.|usage)/.test(type)).map(({ at: _, ...event }) => event);
