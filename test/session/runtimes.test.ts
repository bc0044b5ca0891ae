import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chat, deleteRollouts, query, timesIn } from "../support/record.ts";
import { call, createWorld, fail, limit, run, say } from "../support/world.ts";

const RUNTIMES = ["codex", "claude", "pi", "native"];

test("round all four runtimes twice, each request holds every earlier prompt and reply once", async () => {
  const world = await createWorld();
  const said = [];
  for (const [index, runtime] of [...RUNTIMES, ...RUNTIMES].entries()) {
    world.model.script(run(`echo output-$((${index}+100))`), say(`reply-${index}.`));
    const { ended } = await chat(world, "-s", "work", "--runtime", runtime, `prompt-${index}.`);
    said.push(`prompt-${index}.`, `output-${index + 100}`);

    expect(ended.error).toBeUndefined();
    const state = index < RUNTIMES.length ? "started" : "resumed";
    expect(ended).toMatchObject({
      status: "completed",
      runtime,
      thread: runtime === "native" ? null : { state },
    });
    const { text } = world.model.last;
    expect(said.map((part) => [part, timesIn(text, part)])).toEqual(said.map((part) => [part, 1]));
    const places = said.map((part) => text.indexOf(part));
    expect(places).toEqual(places.toSorted((a, b) => a - b));
    said.push(`reply-${index}.`);
  }
  const ledger = await query(world, "tokens", "--by", "runtime");
  expect(ledger.rows.map(({ runtime }) => runtime).sort()).toEqual(RUNTIMES.toSorted());
  expect(ledger.total.usage).toEqual(world.model.bill());
}, 180_000);

test("each runtime keeps its own model", async () => {
  const world = await createWorld();
  await chat(world, "-s", "work", "--runtime", "codex", "--model", "gpt-5.4", "one");
  await chat(world, "-c", "work", "--runtime", "native", "--model", "chat/small", "two");
  await chat(world, "-c", "work", "three");
  await chat(world, "-c", "work", "--runtime", "codex", "four");
  expect(world.model.requests.map(({ model }) => model)).toEqual(["gpt-5.4", "small", "small", "gpt-5.4"]);
});

test.each(["claude", "native"])(
  "after a limit, %s gets the request and the steps done so far",
  async (fallback) => {
    const world = await createWorld();
    world.model.script(run("echo step-$((1+1))"), limit(Date.now() + 3_600_000), say("Finished."));
    const { ended, code } = await chat(world, "-s", "work", "--fallback", fallback, "the original request");

    expect(code).toBe(0);
    expect(ended).toMatchObject({ turn: 1, runtime: fallback, text: "Finished.", usage: world.model.bill() });
    expect(timesIn(world.model.last.text, "the original request")).toBe(1);
    expect(timesIn(world.model.last.text, "step-2")).toBe(1);
    const { rows } = await query(world, "tokens", "--session", "work");
    expect(rows.map(({ runtime }) => runtime)).toEqual([fallback, "codex"]);

    await chat(world, "-c", "work", "back again");
    expect(world.model.last.api).toBe("responses");
    for (const part of ["the original request", "step-2", "Finished."])
      expect(timesIn(world.model.last.text, part)).toBe(1);
  },
);

test("with no fallback, a limit names its reset time and the way on, and nothing moves", async () => {
  const world = await createWorld({ env: { TZ: "UTC" } });
  world.model.script(limit(Date.UTC(2099, 0, 5, 12, 30)));
  const { code, stderr } = await chat(world, "-s", "work", "go");

  expect(code).toBe(1);
  expect(stderr).toContain("Jan 05 2099 12:30");
  expect(stderr).toContain("muster chat -c work --runtime claude");
  expect(world.model.requests).toHaveLength(1);
});

test("an error that a runtime reports as a success fails the turn, and is not stored as an answer", async () => {
  const world = await createWorld();
  for (const runtime of ["claude", "pi"]) {
    world.model.otherwise(fail(500));
    expect((await chat(world, "-s", runtime, "--runtime", runtime, "go")).code).toBe(1);
    expect((await query(world, "sessions", "show", runtime)).turns).toMatchObject([
      { status: "failed", text: "" },
    ]);
  }
});

test.each(["codex", "claude", "pi"])(
  "a missing %s exits 6 with the remedy, and the prompt is kept",
  async (runtime) => {
    const world = await createWorld({ agents: [] });
    const missing = await chat(world, "-s", "work", "--runtime", runtime, "the precious prompt");
    expect(missing.code).toBe(6);
    expect(missing.stderr).toMatch(/npm i/);

    await chat(world, "-c", "work", "--runtime", "native", "go on");
    expect(timesIn(world.model.last.text, "the precious prompt")).toBe(1);
  },
);

test("the default runtime is the first that is installed", async () => {
  const world = await createWorld({ agents: ["claude", "pi"] });
  expect((await chat(world, "one")).ended.runtime).toBe("claude");
  rmSync(join(world.bin, "claude"));
  expect((await chat(world, "two")).ended.runtime).toBe("pi");
});

test("a fallback that is missing is passed over, and a limit suggests only what is installed", async () => {
  const world = await createWorld({ agents: ["codex", "pi"] });
  world.model.script(limit(Date.now() + 3_600_000), say("Finished."));
  const moved = await chat(
    world,
    "-s",
    "work",
    "--fallback",
    "claude",
    "--fallback",
    "native",
    "the request",
  );
  expect(moved.ended).toMatchObject({ status: "completed", runtime: "native" });
  expect(moved.stdout).toContain("Claude Code is not available");
  expect(timesIn(world.model.last.text, "the request")).toBe(1);

  world.model.script(limit(Date.now() + 3_600_000));
  expect((await chat(world, "-c", "work", "again")).stderr).toContain("--runtime pi");
});

test.each([
  ["codex", "codex login"],
  ["claude", "claude auth login"],
  ["pi", "pi auth login"],
  ["native", "SCRIPTED_KEY"],
])("a signed-out %s exits 6 with the remedy, and the prompt is kept", async (runtime, remedy) => {
  const world = await createWorld({ env: { ANTHROPIC_API_KEY: undefined, SCRIPTED_KEY: undefined } });
  const edit = (file, from, to) => world.write(file, world.read(file).replace(from, to));
  edit(`${world.env.CODEX_HOME}/config.toml`, 'name = "mock"', 'name = "mock"\nenv_key = "SCRIPTED_KEY"');
  edit(`${world.env.PI_CODING_AGENT_DIR}/models.json`, /"apiKey":".*?",/, "");
  const refused = await chat(world, "-s", "work", "--runtime", runtime, "the precious prompt");
  expect(refused).toMatchObject({ code: 6, stderr: expect.stringContaining(remedy) });
  expect((await world.muster(["runtime", "doctor", runtime])).code).toBe(6);

  edit(`${world.env.PI_CODING_AGENT_DIR}/models.json`, '"api":', '"apiKey":"made-up","api":');
  Object.assign(world.env, { ANTHROPIC_API_KEY: "made-up", SCRIPTED_KEY: "made-up" });
  expect((await chat(world, "-c", "work", "--runtime", runtime, "go on")).code).toBe(0);
  expect(timesIn(world.model.last.text, "the precious prompt")).toBe(1);
});

test("over exec, Codex has Muster's tools, replaces a lost thread and hands over at a limit", async () => {
  const world = await createWorld({ settings: { runtimes: { codex: { transport: "exec" } } } });
  world.model.script(call("remember", { text: "Deploys happen on Tuesdays." }), say("reply-one"));
  await chat(world, "-s", "work", "prompt-one");
  expect(JSON.stringify(await query(world, "memory", "list", "--session", "work"))).toContain("Tuesdays");

  deleteRollouts(world);
  world.model.script(say("reply-two"));
  expect((await chat(world, "-c", "work", "prompt-two")).ended.thread.state).toBe("replaced");

  world.model.script(run("echo step-$((1+1))"), limit(Date.now() + 3_600_000), say("reply-three"));
  await chat(world, "-c", "work", "--fallback", "native", "prompt-three");
  expect((await chat(world, "-c", "work", "four")).ended.thread.state).toBe("resumed");
  const said = [
    "prompt-one",
    "reply-one",
    "prompt-two",
    "reply-two",
    "prompt-three",
    "step-2",
    "reply-three",
  ];
  expect(said.map((part) => [part, timesIn(world.model.last.text, part)])).toEqual(
    said.map((part) => [part, 1]),
  );
  expect((await query(world, "tokens")).total.usage).toEqual(world.model.bill());
});
