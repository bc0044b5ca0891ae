import { expect, onTestFinished, test } from "vitest";
import { MusterError, openMuster } from "../../dist/index.js";
import { chat } from "../support/record.ts";
import { createWorld, hang, say } from "../support/world.ts";

async function open(world, options = {}) {
  const muster = await openMuster({ env: world.env, cwd: world.repo, ...options });
  onTestFinished(() => muster.close());
  return muster;
}

async function lastOf(events) {
  let last = null;
  for await (const event of events) last = event;
  return last;
}

test("the package exports only these values", async () => {
  expect(Object.keys(await import("../../dist/index.js")).sort()).toEqual([
    ...["ACCESS_LEVELS", "CONTEXT_MODES", "FOLD_PROFILES", "GROUPINGS", "MusterError", "benchmark"],
    ...["checkRuntimes", "openMuster", "promptTokens", "team", "totalTokens", "verifyReceipt"],
  ]);
});

test("an abort signal interrupts a turn, which still ends with its closing event", async () => {
  const world = await createWorld();
  const muster = await open(world);
  const stop = new AbortController();
  world.model.script(hang("Half"));
  const types = [];
  for await (const event of muster.turn("go", { session: "work", signal: stop.signal })) {
    if (event.type === "text.delta") stop.abort();
    types.push(event.status ?? event.type);
  }
  expect(types.at(-1)).toBe("interrupted");
  expect(world.processes()).toEqual([]);
});

test("leaving the loop interrupts the turn and frees the session", async () => {
  const world = await createWorld();
  const muster = await open(world);
  world.model.script(hang("Half"));
  for await (const event of muster.turn("go", { session: "work" })) if (event.type === "text.delta") break;

  expect((await muster.sessions.show("work")).turns).toMatchObject([{ status: "interrupted" }]);
  expect((await chat(world, "-c", "work", "--no-wait", "go on")).code).toBe(0);
});

test("a chat keeps its runtime warm, lets go when another process wants it, and misses nothing", async () => {
  const world = await createWorld();
  const session = await (await open(world)).chat({ session: "work" });
  await lastOf(session.turn("one"));
  const warm = world.processes().map(({ pid }) => pid);
  await lastOf(session.turn("two"));
  expect(world.processes().map(({ pid }) => pid)).toEqual(expect.arrayContaining([Math.min(...warm)]));

  world.model.script(say("From elsewhere."));
  expect((await chat(world, "-c", "work", "--no-wait", "three")).ended).toMatchObject({ turn: 3 });
  expect(await lastOf(session.turn("four"))).toMatchObject({ turn: 4, thread: { state: "resumed" } });
  expect(world.model.last.text).toContain("From elsewhere.");
});

test("a turn that cannot start throws an error with a code", async () => {
  const muster = await open(await createWorld());
  const missing = lastOf(muster.turn("go", { continue: "nothing" }));
  await expect(missing).rejects.toBeInstanceOf(MusterError);
  await expect(missing).rejects.toMatchObject({ code: "not-found" });
  await expect(lastOf(muster.turn("go", { access: "all" }))).rejects.toMatchObject({ code: "invalid" });
});

test("a runtime of one's own that throws fails its turn, and the session goes on elsewhere", async () => {
  const world = await createWorld();
  const broken = {
    name: "broken",
    can: { deltas: false, approvals: false, realRoles: true, thread: false },
    check: async () => [],
    connect: () => ({
      async *run() {
        yield { type: "reply", text: "Before the fault." };
        throw new Error("out of cheese");
      },
      async close() {},
    }),
  };
  const muster = await open(world, { runtimes: [broken] });
  const failed = await lastOf(muster.turn("go", { session: "work", runtime: "broken" }));
  expect(failed).toMatchObject({ status: "failed", error: { message: "out of cheese" } });

  await lastOf(muster.turn("go on", { session: "work", runtime: "native" }));
  expect(world.model.last.text).toContain("Before the fault.");
});
