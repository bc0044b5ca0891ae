import { realpathSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chat, conversationIn, deleteRollouts, query, rollouts, timesIn } from "../support/record.ts";
import { createWorld, fail, run, say } from "../support/world.ts";

test("a session continues by name from another directory, in its own and with its settings", async () => {
  const world = await createWorld();
  world.model.script(say("Renamed."), run("pwd; touch made"), say("Updated."));
  const first = await chat(world, "-s", "work", "--model", "gpt-5.4", "--access", "read-only", "rename it");
  const second = await world.muster(["chat", "-c", "work", "--json", "now the docs"], {
    cwd: world.dir("elsewhere"),
  });

  expect(first.ended).toMatchObject({
    session: "work",
    turn: 1,
    text: "Renamed.",
    thread: { state: "started" },
  });
  expect(second.ended).toMatchObject({
    status: "completed",
    turn: 2,
    model: "gpt-5.4",
    thread: { id: first.ended.thread.id, state: "resumed" },
  });
  expect(second.events.at(-1).type).toBe("turn.ended");
  expect(world.model.last.text).toContain(world.repo);
  expect(timesIn(world.model.last.text, "rename it")).toBe(1);
  expect(world.exists("made")).toBe(false);
});

test.each([
  ["deleted", deleteRollouts],
  ["emptied", (world) => writeFileSync(rollouts(world)[0], "")],
])("with the rollout %s, the same command carries the history to one fresh thread", async (_, lose) => {
  const world = await createWorld();
  world.model.script(run("echo from-the-shell"), say("Renamed."));
  const first = await chat(world, "-s", "work", "rename it");
  lose(world);
  const second = await chat(world, "-c", "work", "now the docs");

  expect(second.ended).toMatchObject({ status: "completed", thread: { state: "replaced" } });
  expect(second.ended.thread.reason).toMatch(/gone/);
  expect(second.stdout).toMatch(/Carried 1 earlier turn to codex .*nothing folded/);
  expect(conversationIn(world.model.last, "rename it")).toEqual([
    "user: rename it",
    expect.stringMatching(/^call: .*echo from-the-shell/),
    expect.stringMatching(/^result: .*from-the-shell/s),
    "assistant: Renamed.",
    "user: now the docs",
  ]);
  expect(world.model.last.text).toMatch(/<muster-\w+>[^<]*(past|earlier)/i);

  const third = await chat(world, "-c", "work", "and the tests");
  expect(third.ended.thread).toEqual({ id: second.ended.thread.id, state: "resumed" });
  expect(third.ended.thread.id).not.toBe(first.ended.thread.id);
  expect(timesIn(world.model.last.text, "rename it")).toBe(1);
});

test("a thread that the provider can no longer decrypt is replaced", async () => {
  const world = await createWorld();
  world.model.script(say("Renamed."), fail("encrypted content"), say("Updated."));
  await chat(world, "-s", "work", "rename it");
  const { ended } = await chat(world, "-c", "work", "now the docs");

  expect(ended).toMatchObject({ status: "completed", text: "Updated.", thread: { state: "replaced" } });
  expect(conversationIn(world.model.last, "rename it")).toEqual([
    "user: rename it",
    "assistant: Renamed.",
    "user: now the docs",
  ]);
});

test("a provider's errors fail the turn with their cause, and keep the thread", async () => {
  const world = await createWorld();
  const { thread } = (await chat(world, "-s", "work", "start")).ended;
  for (const [fault, code] of [
    [400, 1],
    [429, 1],
    [500, 1],
    ["bad key", 6],
  ]) {
    world.model.script(fail(fault));
    const failed = await chat(world, "-c", "work", `try ${fault}`);
    expect(failed.code).toBe(code);
    expect(failed.ended).toMatchObject({
      status: "failed",
      text: "",
      thread: { id: thread.id, state: "resumed" },
    });
    expect(failed.stderr).toContain(failed.ended.error.message);
  }
});

test("a reply or an output that says the thread is gone is just text", async () => {
  const world = await createWorld();
  await chat(world, "-s", "work", "start");
  world.model.script(run("echo no rollout found for thread id 1; exit 1"), say("no rollout found"));
  const { ended } = await chat(world, "-c", "work", "look");
  expect(ended).toMatchObject({
    status: "completed",
    text: "no rollout found",
    thread: { state: "resumed" },
  });
});

test("a session whose directory has moved stops, and goes on with --cwd", async () => {
  const world = await createWorld();
  await chat(world, "-s", "work", "start");
  const moved = join(world.root, "moved");
  renameSync(world.repo, moved);

  const stopped = await world.muster(["chat", "-c", "work", "go on"], { cwd: world.home });
  expect(stopped.code).toBe(2);
  expect(stopped.stderr).toContain("--cwd");

  world.model.script(run("pwd"));
  const resumed = await world.muster(["chat", "-c", "work", "--cwd", moved, "go on"], { cwd: world.home });
  expect(resumed.code).toBe(0);
  expect(world.model.last.results.at(-1)).toContain(moved);
});

test("--last and --session never reach into another worktree", async () => {
  const world = await createWorld();
  const second = join(world.root, "second");
  world.git("worktree", "add", second);
  await chat(world, "-s", "work", "start");

  const last = await world.muster(["chat", "--last", "go on"], { cwd: second });
  const named = await world.muster(["chat", "-s", "work", "go on"], { cwd: second });
  expect([last.code, named.code]).toEqual([4, 2]);
  expect(named.stderr).toContain("--continue work");
  expect((await world.muster(["sessions", "--here", "--json"], { cwd: second })).json).toEqual([]);
  expect(world.model.requests).toHaveLength(1);

  const below = await world.muster(["chat", "--last", "--json", "go on"], { cwd: world.dir("repo/src") });
  expect(below.ended).toMatchObject({ session: "work", turn: 2 });
  expect(await query(world, "sessions")).toMatchObject([
    { name: "work", cwd: realpathSync(world.repo), turns: 2 },
  ]);
});

test("a fork starts its own thread from the chosen turn, and inherits no spend", async () => {
  const world = await createWorld();
  world.model.script(say("First answer."), say("Second answer."));
  await chat(world, "-s", "work", "first question");
  await chat(world, "-c", "work", "second question");
  await world.muster(["sessions", "fork", "work", "other", "--turn", "1"]);
  const { ended } = await chat(world, "-c", "other", "another way");

  expect(ended).toMatchObject({ turn: 2, thread: { state: "started" } });
  expect(conversationIn(world.model.last, "first question")).toEqual([
    "user: first question",
    "assistant: First answer.",
    "user: another way",
  ]);
  expect((await query(world, "tokens")).total.usage).toEqual(world.model.bill());
});
