import { mkdirSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { redact } from "../../src/core/secrets.ts";
import { parseMemories } from "../../src/memory/import-file.ts";
import { storedForms } from "../../src/session/stored-form.ts";
import { chat } from "../support/record.ts";
import { call, createWorld, say } from "../support/world.ts";
import { expectUsable, library } from "./set-up.ts";

test("settings that are too large, or no file, are refused", async () => {
  const world = await createWorld();
  const path = world.write(join(world.musterHome, "config.toml"), "#\n".repeat(500_001));
  expect(await world.muster(["sessions"])).toMatchObject({
    code: 2,
    stderr: `error: ${path} is larger than 1 MB.\n`,
  });
  rmSync(path);
  mkdirSync(path);
  expect(await world.muster(["sessions"])).toMatchObject({
    code: 2,
    stderr: `error: ${path} is not a file.\n`,
  });
});

test("a receipt that is too large is refused", async () => {
  const world = await createWorld();
  truncateSync(world.write("receipt.json", ""), 201e6);
  const { code, stderr } = await world.muster(["receipt", "verify", "receipt.json"]);
  expect([code, stderr]).toEqual([2, "error: Cannot read receipt.json: it is larger than 200 MB.\n"]);
});

test("an MCP message that is too large ends the server, with a reason", async () => {
  const world = await createWorld();
  const { code, stderr } = await world.muster(["mcp"], { stdin: "x".repeat(11e6) });
  expect([code, stderr]).toEqual([2, "error: An MCP message is larger than 10 MiB.\n"]);
});

test("a response without end is stopped, and not asked for again", async () => {
  const world = await createWorld();
  world.model.script(say(...Array(130).fill("x".repeat(1e6))));
  const muster = await library(world);
  let last: object;
  for await (const event of muster.turn("Go on", { runtime: "native", model: "chat/m" })) last = event;
  expect(last).toMatchObject({
    status: "failed",
    error: { message: "chat/m: The response is larger than 128 MB." },
  });
  expect(world.model.requests).toHaveLength(1);
});

test("the record keeps both ends of a step that is too long, and says so", () => {
  const stored = storedForms((text) => text);
  const long = `first ${'"'.repeat(17e6)} last`;
  for (const event of [
    { type: "reply", text: long },
    { type: "tool.result", id: "1", output: long, isError: false },
    { type: "tool.call", id: "2", name: "write", input: { long } },
  ]) {
    const json = JSON.stringify(stored(event));
    expect(json.length).toBeLessThan(16_100_000);
    expect(json.replaceAll(/[\\"]{1,9999}/g, "")).toMatch(/first .*\d+ characters were left out.* last/);
    expect(JSON.stringify(stored(stored(event))) === json).toBe(true);
  }
});

test("a tool's input may be nested to any depth", async () => {
  const world = await createWorld();
  const nested = `{"path":"README.md","more":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
  world.model.script(call("read", nested));
  const { ended, stdout } = await chat(
    world,
    "-s",
    "deep",
    "--runtime",
    "native",
    "--model",
    "chat/m",
    "Read it",
  );
  expect(ended.status).toBe("completed");
  expect(stdout).toContain('[["[nested too deeply]"]]');
  await expectUsable(await library(world), "deep", await library(world, { home: world.dir("there") }));
});

test("megabytes of one pattern overflow no regular expression", () => {
  expect(redact(`-----BEGIN PRIVATE KEY-----${"\nabcdefghijklmnop".repeat(500_000)}`)).toMatch(
    /^\[REDACTED\]/,
  );
  expect(() => parseMemories(`${"-".repeat(8e6)}!`, "file")).toThrow("neither a list item nor JSON");
});
