import { expect, test } from "vitest";
import { setUp, textsOf } from "./set-up.ts";

test("a memory is added, found, corrected, promoted and forgotten", async () => {
  const { world, muster } = await setUp();
  const added = await muster("memory", "add", "Tests run with vitest", "--user", "ana");
  expect(added).toMatchObject({
    text: "Tests run with vitest",
    scopes: ["user", "workspace"],
    author: "ana",
  });
  expect((await muster("memory", "add", "Tests run with vitest", "--user", "ana")).id).toBe(added.id);
  expect(await muster("memory", "list", "--user", "bo")).toEqual([]);

  const { id } = added;
  expect((await muster("memory", "promote", id, "--scope", "tenant", "--user", "ana")).scopes).toEqual([
    "tenant",
  ]);
  await muster("memory", "edit", id, "Tests run with \x1b[2Jjest", "--user", "bo");
  expect(await muster("memory", "search", "testing")).toMatchObject([{ id }]);
  expect((await world.muster(["memory", "show", id])).stdout).toMatch(
    /written by ana.*\nTests run with \\u001b\[2Jjest\n\nBefore bo corrected it.*\nTests run with vitest/,
  );
  expect((await world.muster(["memory", "list"])).stdout).toContain(`${id}  tenant  Tests run with \\u001b`);
  expect(await muster("memory", "forget", id)).toMatchObject({ id, scopes: ["tenant"] });
  expect(await muster("memory", "list")).toEqual([]);
});

test.each([
  [["add", "x", "--scope", "role:ops"], 5, "needs that role"],
  [["add", "x", "--scope", "session:nope"], 4, "No session"],
  [["add", "x", "--scope", "team"], 2, 'no scope "team"'],
  [["add", " "], 2, "empty"],
  [["add", "x".repeat(20_001)], 2, "longer than 20000"],
  [["edit", "nope", "x"], 4, "no memory"],
  [["import", "missing.md"], 2, "Cannot read missing.md"],
])("mistake %#: the exit code and the cause", async (args, code, cause) => {
  const { world, memory } = await setUp();
  expect(await world.muster(["memory", ...args])).toMatchObject({
    code,
    stderr: expect.stringContaining(cause),
  });
  expect(await memory.list()).toEqual([]);
});

test("a correction that would make a twin is refused, and NUL survives", async () => {
  const { memory } = await setUp();
  const first = await memory.add("one\0two");
  const second = await memory.add("three");
  await expect(memory.edit(second.id, { text: "one\0two" })).rejects.toThrow(first.id);
  expect(textsOf(await memory.list())).toEqual(["three", "one\0two"]);
});

test.each([
  ["JSON Lines", '{"text":"one"}\n{"text":"two","createdAt":null,"other":1}'],
  ["a byte-order mark, CRLF and blank lines", '\uFEFF{"text":"one"}\r\n\r\n{"text":"two"}\r\n\r\n'],
  ["JSON Lines under a title", 'My notes\n\n{"text":"one"}\n{"text":"two"}\n'],
  [
    "a Markdown list under a title",
    "\uFEFF# Notes\r\nKept by me.\r\n\r\n- one\r\n\r\n## More\r\n* [x] two  \r\n---\r\n",
  ],
  ["a numbered, nested list", "1. one\n   - two\n2.\n"],
])("import reads %s, once", async (_, content) => {
  const { world, memory, muster } = await setUp();
  const file = world.write("notes", content);
  expect(await muster("memory", "import", file)).toMatchObject({ added: 2, known: 0 });
  expect(await memory.import(content)).toMatchObject({ added: 0, known: 2 });
  expect(textsOf(await memory.list())).toEqual(["two", "one"]);
});

test("import says what it took for a title", async () => {
  const { world } = await setUp();
  const { stderr } = await world.muster(["memory", "import", "-"], { stdin: "# Notes\nKept by me.\n- one" });
  expect(stderr).toContain("Left out 1 line above the list");
});

test("a list item goes on over wrapped lines and code", async () => {
  const { memory } = await setUp();
  await memory.import("- Run\nthis:\n\n  ```\n  # first\n  - make\n  ```\n- Next");
  expect(textsOf(await memory.list())).toEqual(["Next", "Run\nthis:\n\n```\n# first\n- make\n```"]);
});

test.each([
  ['{"text":"one"}\n\n{"text":', "line 3: not valid JSON"],
  ['"text":"one"}\n{"text":"two"}', "line 1: not valid JSON"],
  ['{"text":"one"}\n{"note":"two"}', "line 2: text"],
  ['{"text":"one"}\n{"text":" "}', "line 2: The memory is empty"],
  ['{"text":"one"}\n{"text":"two","createdAt":"01/02/2024"}', "line 2: createdAt"],
  ['{"text":"one"}\n{"text":"two","createdAt":"2024-02-30"}', "line 2: createdAt"],
  ['{"text":"one"}\n{"text":"two","scopes":["role:ops"]}', "line 2: Writing to"],
  ["- one\n\nstray words\n- two", "line 3: not a list item"],
  ["just prose", "line 1: neither"],
])("a bad line is named, and nothing is imported: %j", async (content, fault) => {
  const { memory } = await setUp();
  await expect(memory.import(content, { source: "notes" })).rejects.toThrow(`notes, ${fault}`);
  expect(await memory.list()).toEqual([]);
});

test("an export holds only what the caller sees, and imports with its scopes, pins and dates", async () => {
  const { world, open, muster } = await setUp();
  const { memory } = await open({ roles: ["ops"] });
  await memory.import('{"text":"old","createdAt":"2020-05-01T10:00:00Z"}');
  await memory.add("for ops", { scopes: ["role:ops"], pinned: true });
  expect((await world.muster(["memory", "export"])).stdout).not.toContain("for ops");

  const { stdout } = await world.muster(["memory", "export", "--role", "ops"]);
  const moved = ["--tenant", "new", "--role", "ops"];
  await world.muster(["memory", "import", "-", ...moved], { stdin: stdout });
  expect(await muster("memory", "list", ...moved)).toMatchObject([
    { text: "for ops", scopes: ["role:ops"], pinned: true },
    { text: "old", scopes: ["user", "workspace"], createdAt: "2020-05-01T10:00:00.000Z" },
  ]);
});
