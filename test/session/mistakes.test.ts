import { expect, test } from "vitest";
import { chat, query } from "../support/record.ts";
import { createWorld, fail } from "../support/world.ts";

const noSuchModel = fail(400, { message: "The model `no-such` does not exist." });

test.each([
  ["codex", "no-such"],
  ["claude", "no-such"],
  ["pi", "no-such"],
  ["native", "chat/no-such"],
  ["native", "no-such"],
])("%s forgets the refused model %s, in the first turn or a later one", async (runtime, model) => {
  const world = await createWorld({ settings: { runtime } });
  world.model.otherwise((request) => (request.model === "no-such" ? noSuchModel : { parts: ["Done."] }));
  for (const state of ["started", "resumed"]) {
    const refused = await chat(world, "-s", "work", "--model", model, "mistyped");
    expect(refused.ended.status).toBe("failed");
    expect(refused.stdout).toContain("not remembered");

    const { ended } = await chat(world, "-c", "work", "go on");
    expect(ended).toMatchObject({ status: "completed", thread: runtime === "native" ? null : { state } });
  }
});

test("a runtime that is not installed is not remembered, and the hint still leads to it", async () => {
  const world = await createWorld({ agents: [], settings: { runtime: "native" } });
  await chat(world, "-s", "work", "first");
  const missing = await chat(world, "-c", "work", "--runtime", "claude", "second");

  expect(missing.stderr).toContain('muster chat -c work --runtime claude "go on"');
  expect((await chat(world, "-c", "work", "go on")).ended).toMatchObject({
    runtime: "native",
    text: "Done.",
  });
});

test("a model that fails for another reason is remembered", async () => {
  const world = await createWorld({ settings: { runtime: "native" } });
  world.model.script(fail(400));
  expect((await chat(world, "-s", "work", "--model", "chat/private", "first")).code).toBe(1);
  await chat(world, "-c", "work", "go on");
  expect(world.model.last.model).toBe("private");
});

test("a refused turn changes nothing that the session remembers", async () => {
  const world = await createWorld({ settings: { runtime: "native" } });
  world.configure({ prices: { "chat/m": { input: 1000, output: 0 } } });
  await chat(world, "-s", "work", "--model", "chat/m", "--budget", "0.01", "first");
  const before = await query(world, "sessions", "show", "work");

  const changes = ["--cwd", world.dir("other"), "--model", "chat/n", "--access", "full", "--fold", "lean"];
  expect((await chat(world, "-c", "work", ...changes, "second")).code).toBe(5);
  expect(await query(world, "sessions", "show", "work")).toEqual(before);
});

test("a prompt in the place of a name gets a hint", async () => {
  const world = await createWorld();
  const { code, stderr } = await chat(world, "-c", "fix the tests");
  expect(code).toBe(4);
  expect(stderr).toContain("--last");
});

test("a usage error names the next step, and a bad default runtime its source", async () => {
  const world = await createWorld({ settings: { runtime: "codx" } });
  expect((await chat(world, "fix", "the", "tests")).stderr).toContain("A prompt goes in quotes");
  expect((await world.muster(["sessions", "work"])).stderr).toContain("muster sessions --help");
  expect(await chat(world, "go")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/codx.*config.toml/),
  });
});
