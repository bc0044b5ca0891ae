import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { handoff } from "../../src/context/handoff.ts";
import { placeOf } from "../../src/session/checkout.ts";
import { createSession } from "../../src/session/create.ts";
import { SessionLog } from "../../src/session/log.ts";
import { fetchTool } from "../../src/session/turn/fetch-tool.ts";
import { missedHistory } from "../../src/session/turn/history.ts";
import { openServices } from "../../src/store/services.ts";
import { chat, deleteRollouts, storeBytes, timesIn } from "../support/record.ts";
import { call, createWorld, run, say } from "../support/world.ts";
import { anyHistory, BALANCED, noise, step, times, turn } from "./histories.ts";

/** A world, and a way to put a session with a ready-made record in it. */
async function setUp() {
  const world = await createWorld();
  const services = await openServices({ env: world.env, cwd: world.repo });
  const { db } = services.store;
  onTestFinished(() => services.store.close());
  let count = 0;
  async function record(events) {
    const fields = { ...placeOf(world.repo), runtime: "native" };
    const log = new SessionLog(services, await createSession(db, services, `s${++count}`, fields));
    const recorded = await log.append(events.flat());
    return { session: log.session, recorded, fetch: fetchTool(db, log.session.id).call };
  }
  return { world, db, record };
}

/** Every page of a fetch, following the input that each one ends with. */
async function pages(fetch, input) {
  const { text } = await fetch(input);
  const [, body = text, next] = /^(.*)\nNext page: (\{[^\n]*\})$/s.exec(text) ?? [];
  return next ? [body, ...(await pages(fetch, JSON.parse(next)))] : [body];
}

const longRecord = (turns: number) =>
  times(turns, (index) =>
    turn(
      `Task ${index}`,
      [step("write", { path: `f${index}`, content: `name_${index}` }), noise(200)],
      `Did ${index}.`,
    ),
  );

describe("fetch_steps", () => {
  test("gives back every step whole, however it is paged", async () => {
    const { record } = await setUp();
    const property = fc.asyncProperty(anyHistory, async (events) => {
      const { recorded, fetch } = await record(events);
      const all = await pages(fetch, { from: 1, to: events.length + 1 });
      const joined = all.map((page) => page.replace(/^.*\n.*\n/, "")).join("");
      for (const { text, output = text } of recorded) expect(joined.includes(output ?? "")).toBe(true);
      for (const page of all) expect(page.length < 13_000 && page.isWellFormed()).toBe(true);
    });
    await fc.assert(property, { seed: 3, numRuns: 25 });
  });

  test("finds text in any case, newest first, in its own session only", async () => {
    const { record } = await setUp();
    await record(turn("Another session's a.b(É)", [], "Yes."));
    const { fetch } = await record(times(25, (index) => turn(`Is a.b(É) ${index}?`, [], "Not axb(é).")));
    const found = await pages(fetch, { query: "A.B(é)", from: null });
    expect(found).toHaveLength(3);
    expect(found.join().match(/(?<=É\) )\d+/g)).toEqual(times(25, String).reverse());
    expect(found.join()).not.toMatch(/Another|axb/);
  });

  test("says what is wrong with its input", async () => {
    const { fetch } = await (await setUp()).record(turn("Go", [], "Done."));
    for (const input of [{}, { from: "one" }, { from: 5, to: 2 }, null])
      expect(await fetch(input)).toEqual({ isError: true, text: expect.stringMatching(/from|object/) });
    expect((await fetch({ from: 900 })).text).toMatch(/no steps/);
  });
});

test.each([null, 2000])(
  "reading only an outline of old turns changes no fold (window %s)",
  async (window) => {
    const { db, record } = await setUp();
    const { session, recorded } = await record(longRecord(1200));
    const options = { ...BALANCED, window };
    const read = await missedHistory(db, session, [[1, session.last_seq]], options);
    expect(read.messages).toEqual(handoff(recorded, options).messages);
    expect(read.wordsCut).toBe(window !== null);
  },
);

test("native turns in new processes keep the cached prefix of a long, folded session", async () => {
  const { world, record } = await setUp();
  await record(longRecord(400));
  for (const words of ["One", "Two", "Three"]) await chat(world, "-c", "s1", words);
  const [first, second, third] = world.model.requests;
  expect(first.text).toMatch(/Task 0.*Did 0\..*Steps \d+–\d+ are folded/s);
  expect(timesIn(first.text, "make")).toBeLessThan(20);
  expect(second.items.slice(0, first.items.length)).toEqual(first.items);
  expect(third.items.slice(0, second.items.length)).toEqual(second.items);
});

test("--context fresh makes native fold at once, though its cache is warm", async () => {
  const world = await createWorld({ settings: { runtime: "native" } });
  world.model.script(...times(8, () => run("yes tick tock | head -n 900")), say("All built."));
  await chat(world, "-s", "work", "Build it");
  await chat(world, "-c", "work", "And now?");
  const kept = world.model.last.text;
  await chat(world, "-c", "work", "--context", "fresh", "And now?");
  expect(world.model.last.text.length).toBeLessThan(kept.length * 0.9);
});

test("the user is told when their own words overflow the window", async () => {
  const { world, record } = await setUp();
  world.configure({ windows: { "responses/small": 4000 } });
  await record(times(20, (index) => turn(`Part ${index}: ${"word ".repeat(200)}`, [], "Noted.")));
  const { stdout } = await chat(world, "-c", "s1", "--model", "responses/small", "Sum it up");
  expect(stdout).toContain("Your own messages alone overflow");
  expect(world.model.last.text).toMatch(/Part 19.*Sum it up/s);
  expect(world.model.last.text).not.toContain("Part 0:");
});

test.each(["codex", "native"])(
  "on %s, a long history is folded, and the model fetches a folded step",
  async (runtime) => {
    const world = await createWorld();
    const loud = times(8, () => run("yes tick tock | head -n 900"));
    world.model.script(run("echo the word is swordfish | tr a-z A-Z"), ...loud, say("All built."));
    await chat(world, "-s", "work", "--runtime", runtime, "Build it");
    if (runtime === "codex") deleteRollouts(world);

    let carried = "";
    world.model.script(({ text }) => {
      carried = text;
      const [, from, to] = /Steps (\d+)–(\d+) are folded/.exec(text) ?? [];
      return call("fetch_steps", { from: Number(from), to: Number(to) });
    }, say("Found it."));
    const stored = timesIn(storeBytes(world), "IS SWORDFISH");
    const { ended, events } = await chat(world, "-c", "work", "What was the word?");

    expect(ended.status).toBe("completed");
    expect(carried).toMatch(/Build it.*All built\./s);
    expect(carried).not.toContain("SWORDFISH");
    expect(world.model.last.text).toContain("THE WORD IS SWORDFISH");
    expect(events.some(({ text }) => /Carried 1 earlier turn.*steps \d+–\d+ folded/.test(text))).toBe(
      runtime === "codex",
    );
    expect(timesIn(storeBytes(world), "IS SWORDFISH")).toBe(stored);
  },
);
