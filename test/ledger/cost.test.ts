import { expect, test } from "vitest";
import { factsOf } from "../../src/ledger/prices.ts";
import { chat, deleteRollouts, query } from "../support/record.ts";
import { costing, createWorld, fail, hang, run, say, together } from "../support/world.ts";

const NOTHING = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0 };
const billed = (move, tokens) => together(move, costing({ ...NOTHING, ...tokens }));

test("the ledger equals the model's bill across resumes, failures, overflow and a lost thread", async () => {
  const world = await createWorld();
  const turns = [
    [run("echo one"), run("echo two"), say("Three requests.")],
    [run("echo spent"), fail(500)],
    [fail("overflow")],
    [say("A summary."), say("After compaction.")],
  ];
  for (const moves of turns) {
    world.model.script(...moves);
    await chat(world, "-s", "work", "go");
  }
  deleteRollouts(world);
  await chat(world, "-c", "work", "go");

  for (const by of ["run", "session", "day", "model", "runtime"]) {
    const { rows, total } = await query(world, "tokens", "--by", by);
    expect(total.usage).toEqual(world.model.bill());
    expect(rows.reduce((sum, row) => sum + row.usage.output, 0)).toBe(total.usage.output);
  }
});

test("a request is priced from the table, at its tier", async () => {
  const world = await createWorld();
  world.model.script(
    billed(say("Small."), { input: 600, cacheRead: 400, output: 50, reasoning: 20 }),
    billed(say("Large."), { input: 200_000, cacheRead: 100_000, output: 1000 }),
  );
  expect((await chat(world, "small")).ended).toMatchObject({ model: "gpt-5.5", costUsd: 0.0047 });
  expect((await chat(world, "large")).ended.costUsd).toBeCloseTo(
    (200_000 * 10 + 100_000 * 1 + 1000 * 45) / 1e6,
    9,
  );
});

test("one-hour cache writes have their own rate, and new prices leave past costs alone", async () => {
  const world = await createWorld({
    settings: { prices: { "messages/m": { input: 10, cache_write: 12, output: 0 } } },
  });
  world.model.otherwise(billed(say("Done."), { cacheWrite: 3000, cacheWriteHour: 1000 }));
  const first = await chat(world, "-s", "work", "--runtime", "native", "--model", "messages/m", "go");
  expect(first.ended.costUsd).toBe((2000 * 12 + 1000 * 20) / 1e6);

  world.configure({ prices: { "messages/m": { input: 100, cache_write: 120 } } });
  await chat(world, "-c", "work", "go");
  const { rows } = await query(world, "tokens", "--session", "work");
  expect(rows.map(({ costUsd }) => costUsd)).toEqual([0.44, 0.044]);
});

test("an unknown model is unpriced, never free, and a budget says that it cannot be held", async () => {
  const world = await createWorld();
  const turn = await chat(
    world,
    "-s",
    "local",
    "--runtime",
    "native",
    "--model",
    "chat/m",
    "--budget",
    "1",
    "go",
  );
  expect(turn.ended.costUsd).toBeNull();
  expect(turn.stdout).toContain("The budget cannot be held");
  expect((await query(world, "tokens")).total).toMatchObject({ costUsd: null, unpricedRuns: 1 });

  const priced = await chat(world, "-s", "priced", "go");
  expect((await query(world, "tokens")).total).toMatchObject({
    costUsd: priced.ended.costUsd,
    unpricedRuns: 1,
  });
  const { stdout, stderr } = await world.muster(["tokens"]);
  expect(stdout).toMatch(/local .*unpriced/);
  expect(stderr).toMatch(/list prices.*1 run unpriced/s);
});

test("a run that was cut off is marked incomplete", async () => {
  const world = await createWorld();
  world.model.script(run("true"), hang("Half"));
  const turn = world.start(["chat", "--json", "go"]);
  await turn.event("text.delta");
  await turn.kill("SIGINT");
  expect((await query(world, "tokens")).total).toMatchObject({ runs: 1, incompleteRuns: 1 });
});

test("so is one that was cut off in its first request", async () => {
  const world = await createWorld();
  world.model.script(hang());
  const turn = world.start(["chat", "--json", "go"]);
  await world.model.received(1);
  await turn.kill("SIGINT");
  expect((await query(world, "tokens")).total).toMatchObject({ runs: 1, incompleteRuns: 1 });
});

test.each([
  ["claude-sonnet-4-5-20250929", 3, 15],
  ["claude-opus-4-1-20250805", 15, 75],
  ["gpt-5", 1.25, 10],
  ["gpt-5-codex", 1.25, 10],
])("%s, which old transcripts name, has its list price", (model, input, output) => {
  expect(factsOf(model, { prices: {}, windows: {} }).price).toMatchObject({ input, output });
});

test("a budget stops a running turn, refuses the next, and can be raised", async () => {
  const world = await createWorld({
    settings: { runtime: "native", prices: { "chat/m": { input: 1000, output: 0 } } },
  });
  world.model.otherwise(billed(run("true"), { input: 400 }));
  const stopped = await chat(world, "-s", "work", "--model", "chat/m", "--budget", "1", "loop");
  expect(stopped.code).toBe(5);
  expect(stopped.ended).toMatchObject({ status: "interrupted", error: { kind: "budget" }, costUsd: 1.2 });

  const refused = await chat(world, "-c", "work", "more");
  expect([refused.code, world.model.requests.length]).toEqual([5, 3]);
  expect(refused.stderr).toContain("--budget");

  world.model.otherwise(billed(say("Done."), { input: 900 }));
  expect((await chat(world, "-c", "work", "--budget", "2", "finish")).ended.status).toBe("completed");
  expect((await chat(world, "-c", "work", "--budget", "none", "more")).code).toBe(0);
});

test("reports fit 80 columns, filter by time, and keep formulas out of a spreadsheet", async () => {
  const world = await createWorld({ settings: { runtime: "native" } });
  await chat(world, "-s", `=HYPERLINK("x",${"長".repeat(60)})`, "--model", `chat/${"m".repeat(60)}`, "go");

  const { stdout } = await world.muster(["tokens", "--by", "run"]);
  expect(stdout).toContain("█");
  for (const line of stdout.split("\n")) expect(line.replaceAll("長", "..").length).toBeLessThanOrEqual(80);
  expect((await world.muster(["tokens", "--csv"])).stdout.split("\n")[1]).toMatch(/^"'=HYPERLINK\(""x"",/);
  expect((await query(world, "tokens", "--since", "1h")).rows).toHaveLength(1);
  expect((await query(world, "tokens", "--since", "2999-01-01")).rows).toEqual([]);
});
