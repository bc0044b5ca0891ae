import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { RUNTIMES } from "../adoption/set-up.ts";
import { costing, createWorld, run, say, together } from "../support/world.ts";
import { runs } from "./hostile.ts";
import { expectUsable, library } from "./set-up.ts";

const GARBLE = join(import.meta.dirname, "garble.ts");

test.for(RUNTIMES)("whatever %s says in a turn, the turn ends and its record is sound", async (runtime) => {
  const world = await createWorld();
  const command = world.write("../garbled", `#!/bin/bash\nexec ${runtime} "$@" > >(node ${GARBLE})\n`, 0o755);
  world.configure({ runtimes: { [runtime]: { command } } });
  const [muster, elsewhere] = [await library(world), await library(world, { home: world.dir("there") })];
  const property = fc.asyncProperty(fc.noBias(fc.nat(1e6)), async (seed) => {
    world.model.script(together(say("Looking."), run("echo heron")), say("A ", "heron."));
    const args = [
      "chat",
      "--json",
      "-s",
      `s${seed}`,
      "--runtime",
      runtime,
      "--timeout",
      "20",
      "What bird is it?",
    ];
    const { ended, stderr } = await world.muster(args, { env: { GARBLE_SEED: String(seed) } });
    expect(ended, stderr).toMatchObject({ status: "completed" });
    await expectUsable(muster, `s${seed}`, elsewhere);
  });
  await fc.assert(property, runs(2));
  expect(await muster.verify()).toMatchObject({ ok: true, faults: [] });
});

test("whatever a provider counts, the ledger stays sound", async () => {
  const world = await createWorld();
  const [muster, elsewhere] = [await library(world), await library(world, { home: world.dir("there") })];
  const count = fc.constantFrom(0, 7, -5, 1.5, 1e9, 1e15, Number.MAX_SAFE_INTEGER, 1e300);
  const counts = fc.record({
    input: count,
    cacheRead: count,
    cacheWrite: count,
    output: count,
    reasoning: count,
  });
  const model = fc.constantFrom("responses/gpt-5.5", "messages/claude-sonnet-4-5", "chat/m");
  let sessions = 0;
  const property = fc.asyncProperty(counts, model, async (tokens, model) => {
    const session = `session ${++sessions}`;
    world.model.script(together(say("A heron."), costing(tokens)));
    for await (const event of muster.turn("What bird is it?", { session, runtime: "native", model }))
      if (event.type === "turn.ended") expect(event).toMatchObject({ status: "completed", text: "A heron." });
    await expectUsable(muster, session, elsewhere);
  });
  await fc.assert(property, runs(15));
  expect(await muster.verify()).toMatchObject({ ok: true, sessions });
});
