import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chat, query, timesIn } from "../support/record.ts";
import { createWorld, gate, hang, run, say, until } from "../support/world.ts";

const LOOP = "echo > started; (while true; do date >> ticks; sleep 0.05; done) & wait";
const turnsOf = async (world, name) => (await query(world, "sessions", "show", name)).turns;

test("kill -9 in the first turn keeps the prompt and each finished step, and the session goes on", async () => {
  const world = await createWorld();
  world.model.script(run("echo finished-step"), hang());
  const killed = world.start(["chat", "-s", "work", "--json", "the first prompt"]);
  await killed.event("tool.result");
  await world.model.received(2);
  await killed.kill("SIGKILL");

  expect(await turnsOf(world, "work")).toMatchObject([
    { status: "interrupted", prompt: "the first prompt", toolCalls: 1 },
  ]);
  const { ended } = await chat(world, "-c", "work", "go on");
  expect(ended).toMatchObject({ status: "completed", turn: 2 });
  expect(timesIn(world.model.last.text, "the first prompt")).toBe(1);
  expect(world.model.last.results.join()).toContain("finished-step");
  expect((await query(world, "tokens")).total).toMatchObject({ runs: 2, incompleteRuns: 1 });
  await until(() => world.processes().length === 0);
});

test("the sandbox's folders that kill -9 leaves go when the session is next opened; the user's stay", async () => {
  const world = await createWorld();
  const cwd = join(world.dir("repo/sub/.agents"), "..");
  world.model.script(run(LOOP));
  const killed = world.start(["chat", "-s", "work", "--json", "loop"], { cwd });
  await until(() => world.exists("sub/ticks"));
  await killed.kill("SIGKILL");
  await until(() => world.processes().length === 0);
  expect(readdirSync(cwd)).toEqual(expect.arrayContaining([".codex", ".git"]));

  expect((await world.muster(["chat", "-s", "work", "--runtime", "native", "go on"], { cwd })).code).toBe(0);
  expect(readdirSync(cwd)).toEqual([".agents", "started", "ticks"]);
});

test("a prompt that was killed before its runtime took it reaches the next thread", async () => {
  const world = await createWorld();
  const killed = world.start(["chat", "-s", "work", "--json", "the first prompt"]);
  await new Promise((resolve) => killed.child.stdout.once("data", resolve));
  await killed.kill("SIGKILL");

  expect((await chat(world, "-c", "work", "go on")).ended.status).toBe("completed");
  expect(timesIn(world.model.last.text, "the first prompt")).toBe(1);
});

test("Ctrl-C stops a running command and its children", async () => {
  const world = await createWorld();
  world.model.script(run(LOOP));
  const turn = world.start(["chat", "-s", "work", "--json", "loop"]);
  await until(() => world.exists("ticks"));
  await turn.kill("SIGINT");

  expect(turn.code).toBe(130);
  expect(turn.ended.status).toBe("interrupted");
  expect(world.processes()).toEqual([]);
});

test("a time-out stops a running command and its children", async () => {
  const world = await createWorld();
  world.model.script(run(LOOP));
  const turn = await chat(world, "-s", "work", "--timeout", "3", "loop");

  expect(turn.code).toBe(130);
  expect(turn.ended).toMatchObject({ status: "interrupted", error: { kind: "timeout" } });
  expect(world.processes()).toEqual([]);
});

test("a second writer waits its turn and says for whom, or exits 3", async () => {
  const world = await createWorld();
  const slow = gate();
  world.model.script(say(slow.opened, "First answer."), say("Second answer."));
  const first = world.start(["chat", "-s", "work", "--json", "first"]);
  await world.model.received(1);

  expect(await turnsOf(world, "work")).toMatchObject([{ status: "running" }]);
  expect((await chat(world, "-c", "work", "--no-wait", "impatient")).code).toBe(3);
  const second = world.start(["chat", "-c", "work", "--json", "second"]);
  expect((await second.event("notice")).text).toContain(`process ${first.child.pid}`);
  slow.open();

  expect((await second.done).ended).toMatchObject({
    turn: 2,
    text: "Second answer.",
    thread: { state: "resumed" },
  });
  expect(world.model.last.text).toContain("First answer.");
});

test("twenty processes create and write one store at once", async () => {
  const world = await createWorld({ settings: { runtime: "native" } });
  const turns = await Promise.all(
    Array.from({ length: 20 }, (_, n) => chat(world, "-s", `s${n % 10}`, `prompt ${n}`)),
  );

  expect(turns.map(({ code, stderr }) => code || stderr)).toEqual(Array(20).fill(""));
  expect((await query(world, "sessions")).map(({ turns }) => turns)).toEqual(Array(10).fill(2));
  expect((await query(world, "tokens")).total.usage).toEqual(world.model.bill());
}, 180_000);

test.each(["codex", "claude", "pi"])("a thread is not trusted once %s was killed on it", async (runtime) => {
  const world = await createWorld();
  await chat(world, "-s", "work", "--runtime", runtime, "the first prompt");
  world.model.script(hang("Half"));
  const turn = world.start(["chat", "-c", "work", "--json", "the second prompt"]);
  await turn.event("text.delta");
  process.kill(world.agentOf(turn).pid, "SIGKILL");
  expect((await turn.done).ended.status).toBe("failed");

  expect((await chat(world, "-c", "work", "go on")).ended.thread.state).toBe("replaced");
  for (const prompt of ["the first prompt", "the second prompt"])
    expect(timesIn(world.model.last.text, prompt)).toBe(1);
});
