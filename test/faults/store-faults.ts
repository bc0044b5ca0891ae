import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Rollout } from "../adoption/rollout.ts";
import { run } from "../support/world.ts";
import { startOnFullDisk } from "./full-disk.ts";
import { strike } from "./kill.ts";
import type { Trial } from "./trial.ts";

/** Runs a command that writes in `folders` under a fault, and says whether the fault struck. */
type Harm = (
  trial: Trial,
  args: string[],
  folders: string[],
  env?: Record<string, string>,
) => Promise<boolean>;

export const killed: Harm = async (trial, args, folders, env) => {
  const running = trial.world.start(args, { env });
  const struck = await strike(trial.random, running, { work: args[0], folders });
  await (struck ? trial.outcomeOf(running) : trial.succeeds(running));
  return struck;
};

export const outOfSpace: Harm = async (trial, args, folders, env) => {
  const { world, random } = trial;
  const running = startOnFullDisk(world, random.pick(folders), 4 * random.below(40), args, { env });
  return (await trial.outcomeOf(running)).code !== 0;
};

export const migration = (harm: Harm) => async (trial: Trial) => {
  const home = trial.world.dir(`store-${trial.random.below(1e9)}`);
  const env = { MUSTER_HOME: home };
  const struck = await harm(trial, ["memory", "add", "Herons nest by the weir."], [home], env);
  await trial.inLibrary(async (muster) => {
    if (!struck) expect(await muster.memory.list()).toHaveLength(1);
    await muster.memory.add("Otters hunt at dusk.");
    expect(await muster.memory.search("otters")).toHaveLength(1);
    expect(await muster.verify()).toMatchObject({ ok: true });
  }, env);
  return struck;
};

const rollouts = new WeakMap<Trial, Rollout>();

/** A thread grows outside Muster, and is adopted again. The padding makes that take several transactions. */
export const adoption = (harm: Harm) => async (trial: Trial) => {
  const { world } = trial;
  const rollout = rollouts.get(trial) ?? new Rollout(1);
  if (!rollouts.has(trial)) rollout.write(world, rollout.header(world.repo, { instructions: "" }));
  rollouts.set(trial, rollout);
  const prompts = Array.from({ length: 6 }, () => trial.tag());
  for (const prompt of prompts)
    rollout.append(world, rollout.prompt(prompt), " ".repeat(60_000), rollout.reply("Noted."));

  const as = trial.prompts.has("adopted") ? undefined : "adopted";
  const struck = await harm(trial, ["adopt", rollout.id, ...(as ? ["--as", as] : [])], [world.musterHome]);
  trial.saved("adopted", ...prompts);
  await trial.inLibrary(async ({ threads, sessions }) => {
    if (struck) await threads.adopt([rollout.id], { as });
    const { turns } = await sessions.show("adopted", { count: 10_000 });
    expect(turns.map(({ prompt }) => prompt)).toEqual(trial.prompts.get("adopted"));
    expect(turns.map(({ text, usage }) => [text, usage.input])).toEqual(turns.map(() => ["Noted.", 1000]));
  });
  return struck;
};

const FILES = 24;
const contentsOf = (folder: string) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
const states = new WeakMap<Trial, object[]>();

/** Each undo takes back the one before it, so the folder must always be in one of two states. */
export const undo = (harm: Harm) => async (trial: Trial) => {
  const { world } = trial;
  const folder = world.dir("undone");
  if (!states.has(trial)) {
    for (let file = 0; file < FILES; file++) world.write(join(folder, `${file}.txt`), "old\n".repeat(2000));
    const before = contentsOf(folder);
    const moves = [run("rm 1*.txt; for file in *.txt a.txt b.txt; do echo new >$file; done")];
    const start = (args: string[]) => world.start(args, { cwd: folder });
    await trial.succeeds(trial.turn("undone", { runtime: "native", moves, start }));
    await trial.check();
    states.set(trial, [before, contentsOf(folder)]);
  }
  const lastChange = () =>
    trial.inLibrary(async ({ changes, sessions }) => {
      // Any look at the session's changes finishes an undo that was cut off.
      await changes.list("undone");
      return (await sessions.show("undone", { count: 10_000 })).turns.findLast((turn) => turn.changes?.count)
        .turn;
    });

  const [turn, before] = [await lastChange(), contentsOf(folder)];
  const struck = await harm(
    trial,
    ["undo", "undone", "--yes", "--turn", `${turn}`],
    [world.musterHome, folder],
  );
  const isRecorded = (await lastChange()) > turn;
  expect(isRecorded || struck).toBe(true);
  expect(states.get(trial)).toContainEqual(contentsOf(folder));
  if (isRecorded) expect(contentsOf(folder)).not.toEqual(before);
  else expect(contentsOf(folder)).toEqual(before);
  return struck;
};
