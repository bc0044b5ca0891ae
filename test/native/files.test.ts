import { execFileSync } from "node:child_process";
import { linkSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { native } from "./set-up.ts";

describe("read", () => {
  test("gives a long file in parts that join up", async () => {
    const text = Array.from({ length: 2500 }, (_, n) => `line ${n + 1}\n`).join("");
    const { use } = await native({ files: { "long.txt": text } });
    const [first, note] = (await use("read", { path: "long.txt", limit: null })).output.split("[");
    expect(note).toContain("offset 2001");
    expect(first + (await use("read", { path: "long.txt", offset: 2001 })).output).toBe(text);
  });

  test("bounds one huge line, and refuses what is not a text file", async () => {
    const { world, use } = await native({ files: { "min.js": "x".repeat(500_000), blob: "a\0b" } });
    execFileSync("mkfifo", [`${world.repo}/pipe`]);
    expect((await use("read", { path: "min.js" })).output.length).toBeLessThan(51_000);
    for (const [path, cause] of [
      ["blob", "not UTF-8 text"],
      ["pipe", "not a file"],
      [".", "not a file"],
      ["missing", "does not exist"],
    ])
      expect(await use("read", { path })).toMatchObject({
        isError: true,
        output: expect.stringContaining(cause),
      });
  });
});

describe("edit", () => {
  test.each([
    ["LF", "a\nb\nc\n", "a\nx\ny\n"],
    ["CRLF and a byte order mark", "\uFEFFa\r\nb\r\nc\r\n", "\uFEFFa\r\nx\r\ny\r\n"],
    ["mixed line endings", "a\nb\r\nc\nd\r\n", "a\nx\r\ny\nd\r\n"],
    ["no last line break", "a\r\nb\r\nc", "a\r\nx\r\ny"],
  ])("keeps %s, and the mode", async (_, before, after) => {
    const { world, use } = await native();
    const path = world.write("run.sh", before, 0o750);
    await use("edit", { path: "run.sh", old_text: "b\nc", new_text: "x\ny" });
    expect(world.read("run.sh")).toBe(after);
    expect(statSync(path).mode & 0o777).toBe(0o750);
    expect(readdirSync(world.repo)).toEqual([".git", "README.md", "run.sh"]);
  });

  test("leaves bytes that are not UTF-8 as they were", async () => {
    const { world, use } = await native();
    const path = world.write("old.txt", Buffer.from("caf\xe9 one\n", "latin1"));
    await use("edit", { path, old_text: "one", new_text: "$& two" });
    expect(readFileSync(path, "latin1")).toBe("caf\xe9 $& two\n");
  });

  test("gives the same result on a file saved on Windows", async () => {
    const { world, use } = await native();
    const text = (minLength) =>
      fc.string({ unit: fc.constantFrom("a", "é", "字", "\n"), minLength, maxLength: 6 });
    const windows = (lf) => `\uFEFF${lf.replaceAll("\n", "\r\n")}`;
    for (const [start, old_text, new_text] of fc.sample(fc.tuple(text(0), text(1), text(0)), {
      seed: 1,
      numRuns: 25,
    })) {
      const before = `${start}${old_text}|\n`;
      world.write("f", windows(before));
      await use("edit", { path: "f", old_text, new_text, replace_all: true });
      expect(world.read("f")).toBe(windows(before.replaceAll(old_text, new_text)));
    }
  });

  test("changes nothing when the text is missing or ambiguous", async () => {
    const { world, use } = await native({ files: { f: "one one\n" } });
    expect((await use("edit", { path: "f", old_text: "one", new_text: "x" })).output).toContain("2 times");
    expect((await use("edit", { path: "f", old_text: "two", new_text: "x" })).output).toContain("not in f");
    expect(world.read("f")).toBe("one one\n");
  });
});

describe("write", () => {
  test("makes folders, and keeps the style of a file that it replaces", async () => {
    const { world, use } = await native({ files: { "win.txt": "\uFEFFa\r\n" } });
    await use("write", { path: "a/b/new.txt", content: "x\n" });
    await use("write", { path: "win.txt", content: "x\ny\n" });
    expect(world.read("a/b/new.txt")).toBe("x\n");
    expect(world.read("win.txt")).toBe("\uFEFFx\r\ny\r\n");
  });

  test("writes through a link in the workspace, and not through a hard link out of it", async () => {
    const { world, use } = await native();
    const outside = world.write(`${world.dir("outside")}/kept`, "kept\n");
    linkSync(outside, `${world.repo}/hard`);
    symlinkSync("README.md", `${world.repo}/soft`);
    for (const path of ["hard", "soft"]) await use("write", { path, content: "new\n" });
    expect([outside, "hard", "README.md"].map((path) => world.read(path))).toEqual([
      "kept\n",
      "new\n",
      "new\n",
    ]);
    expect(lstatSync(`${world.repo}/soft`).isSymbolicLink()).toBe(true);
  });
});

test("no redaction marker gets into a file, though one that is there may stay", async () => {
  const files = { ".env": "KEY=real\nPORT=1\n", "log.js": 'hide("[REDACTED]", 1)\n' };
  const { world, use } = await native({ files });
  for (const result of [
    await use("write", { path: ".env", content: "KEY=[REDACTED]\nPORT=2\n" }),
    await use("edit", { path: ".env", old_text: "KEY=real", new_text: "KEY=[REDACTED]" }),
    await use("edit", { path: ".env", old_text: "[REDACTED]\nPORT=1", new_text: "[REDACTED]\nPORT=2" }),
  ])
    expect(result).toMatchObject({ isError: true, output: expect.stringContaining("redaction marker") });
  expect(world.read(".env")).toBe(files[".env"]);

  await use("edit", { path: "log.js", old_text: '"[REDACTED]", 1', new_text: '"[REDACTED]", 2' });
  expect(world.read("log.js")).toBe('hide("[REDACTED]", 2)\n');
});

describe("search", () => {
  const files = {
    ".gitignore": "out/\n",
    "a.ts": "port 80\n",
    "src/b é.ts": "x\nPort 443\n",
    "src/empty.md": "",
  };

  test("finds lines and lists files, skipping what git ignores", async () => {
    const { world, use } = await native({ files });
    world.write("out/c.ts", "port 1\n");
    world.write("src/out/c.ts", "port 2\n");
    const found = async (input) => (await use("search", input)).output.split("\n");
    expect(await found({ pattern: "port [0-9]+", ignore_case: true })).toEqual([
      "a.ts:1:port 80",
      "src/b é.ts:2:Port 443",
    ]);
    expect(await found({ glob: "*.ts" })).toEqual(["a.ts", "src/b é.ts"]);
    expect(await found({ path: "src" })).toEqual(["src/b é.ts", "src/empty.md"]);
    expect(await found({ pattern: "port", path: "out/c.ts" })).toEqual(["out/c.ts:1:port 1"]);
    expect(await found({ pattern: "--absent" })).toEqual(["[Nothing found.]"]);
    expect(await use("search", { pattern: "(" })).toMatchObject({ isError: true });
  });

  test("works outside git, stops at its limit, and shows nothing hidden", async () => {
    const { world, use } = await native();
    world.write(`${world.musterHome}/kept.txt`, "needle\n");
    const open = world.write(`${world.home}/open.txt`, "needle\n");
    world.write("many.txt", "hay\n".repeat(5000));
    symlinkSync(world.musterHome, `${world.repo}/link`);
    expect((await use("search", { pattern: "needle", path: world.home })).output).toBe(`${open}:1:needle`);
    expect((await use("search", { pattern: "needle", glob: "link/*" })).output).not.toContain("kept");
    expect(await use("search", { path: "link" })).toMatchObject({ denied: true });
    expect((await use("search", { pattern: "hay" })).output).toMatch(/:200:hay\n\[Stopped early/);
  });
});

test("a mistaken call is an error for the model to mend", async () => {
  const { use } = await native();
  expect((await use("apply_patch", {})).output).toContain("The tools are read, search, edit, write, bash.");
  expect((await use("read", { path: 1 })).output).toContain("path: ");
  expect((await use("read", { path: "a\0b" })).isError).toBe(true);
  const chat = await native({}, "chat/m");
  expect((await chat.use("read", '{"path": "READ')).output).toContain("not a JSON object");
});
