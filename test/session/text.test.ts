import { expect, test } from "vitest";
import { chat, deleteRollouts, query } from "../support/record.ts";
import { call, createWorld, read, run, say } from "../support/world.ts";

const KEY = `sk-proj-${"Ab3".repeat(16)}`;

test.each([
  ["500 KB", "many words ".repeat(46_000)],
  ["a leading dash", "--help"],
  ["a leading slash", "/clear"],
  ["a leading at sign", "@README.md"],
  ["U+2028 and NUL", "one\u2028two\0three"],
])("a prompt with %s reaches the model and comes back whole", async (_, prompt) => {
  const world = await createWorld();
  await world.muster(["chat", "-s", "work", "-"], { stdin: prompt });
  expect(world.model.last.prompt).toBe(prompt);
  expect((await query(world, "sessions", "show", "work")).turns[0].prompt).toBe(prompt);
});

test("a prompt argument may start with a dash, and never waits on stdin", async () => {
  const world = await createWorld();
  await world.muster(["chat", "- fix the list", "-s", "work"], { stdin: null });
  expect(world.model.last.prompt).toBe("- fix the list");
});

test("binary output and half a surrogate pair are carried without breaking the next turn", async () => {
  const world = await createWorld();
  world.model.script(run("printf 'before\\000\\377\\376\\355\\240\\275after'"), say("half \ud83d pair"));
  await chat(world, "-s", "work", "--runtime", "native", "dump it");
  const { ended } = await chat(world, "-c", "work", "--runtime", "codex", "go on");

  expect(ended.status).toBe("completed");
  expect(world.model.last.results.join()).toMatch(/before.*after/s);
  expect(world.model.last.text).toContain("half \ufffd pair");
});

test("the running turn sees a key, and the record does not", async () => {
  const commit = "3f786850e387550fdab836ed7e6dc881de23001b";
  const world = await createWorld({ files: { ".env": `OPENAI_API_KEY=${KEY}\n` } });
  world.model.script(run(`cat .env; echo ${KEY} ${commit}`), say(`It is ${KEY}.`));
  await chat(world, "-s", "work", `is ${KEY} the key?`);
  expect(world.model.last.prompt).toContain(KEY);

  deleteRollouts(world);
  await chat(world, "-c", "work", "go on");
  expect(world.model.last.text).not.toContain(KEY);
  expect(world.model.last.text).toContain("is [REDACTED] the key?");
  expect(world.model.last.results.join()).toContain(commit);
});

test("a file that the agent reads and then edits keeps its key", async () => {
  const world = await createWorld({
    files: { ".env": `KEY=${KEY}\nMODE=old\n` },
    settings: { runtime: "native" },
  });
  const rewrite = (request) =>
    call("write", {
      path: ".env",
      content: `KEY=${/sk-proj-\w+|\[REDACTED\]/.exec(request.results.at(-1))}\nMODE=new\n`,
    });
  world.model.script(read(".env"), rewrite);
  await chat(world, "-s", "work", "change the mode");
  expect(world.read(".env")).toBe(`KEY=${KEY}\nMODE=new\n`);

  world.model.script(call("write", { path: ".env", content: "KEY=[REDACTED]\nMODE=newer\n" }));
  await chat(world, "-c", "work", "again, from what you remember");
  expect(world.read(".env")).toBe(`KEY=${KEY}\nMODE=new\n`);
});

test("no text from a model or a tool reaches the terminal as a control sequence", async () => {
  const world = await createWorld();
  world.model.script(run("echo '\u001b]0;title\u0007'"), say("\u001b[2Jclear \u009b31m"));
  const outputs = [
    await world.muster(["chat", "-s", "work", "go \u001b[1m"]),
    await world.muster(["sessions", "show", "work"]),
    await world.muster(["sessions", "show", "work", "--json"]),
  ];
  for (const { stdout, stderr } of outputs) {
    expect(stdout).toContain("clear");
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
  }
});
