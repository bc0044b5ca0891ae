import { expect, test } from "vitest";
import { chat, query } from "../support/record.ts";
import { createWorld } from "../support/world.ts";

const native = { settings: { runtime: "native" } };
const names = async (world, ...flags) => (await query(world, "sessions", ...flags)).map(({ name }) => name);

test("a mistyped name exits 4 with near names, and starts nothing", async () => {
  const world = await createWorld(native);
  await chat(world, "-s", "refactor", "start");
  const { code, stderr } = await chat(world, "-c", "refacter", "go on");
  expect(code).toBe(4);
  expect(stderr).toContain("Did you mean: refactor?");
  expect(await names(world)).toEqual(["refactor"]);
});

test("case and Unicode form do not make a second session", async () => {
  const world = await createWorld(native);
  await chat(world, "-s", "Café 作業 Straße", "start");
  const { ended } = await chat(world, "-s", "CAFE\u0301 作業 STRASSE", "go on");
  expect(ended).toMatchObject({ session: "Café 作業 Straße", turn: 2 });
});

test("a session with no name gets one from its prompt, without its secrets", async () => {
  const world = await createWorld(native);
  await chat(world, "Don't rename the config module today");
  await chat(world, "Don't rename the config module today");
  await chat(world, `use ghp_${"a1".repeat(18)}`);
  expect(await names(world)).toEqual([
    "use-redacted",
    "dont-rename-the-config-module-2",
    "dont-rename-the-config-module",
  ]);
  expect(await names(world, "--limit", "1")).toEqual(["use-redacted"]);
});

test("rename and fork refuse a name that is taken; delete asks first", async () => {
  const world = await createWorld(native);
  await chat(world, "-s", "one", "start");
  await chat(world, "-s", "two", "start");
  const code = async (...args) => (await world.muster(["sessions", ...args])).code;

  expect(await code("rename", "one", "TWO")).toBe(2);
  expect(await code("fork", "one", "two")).toBe(2);
  expect(await code("fork", "one", "three", "--turn", "2")).toBe(4);
  expect(await code("rename", "one", "One")).toBe(0);
  expect(await code("delete", "two")).toBe(5);
  expect(await names(world)).toEqual(["two", "One"]);
  expect(await code("delete", "two", "--yes")).toBe(0);
  expect(await names(world)).toEqual(["One"]);
  expect((await query(world, "tokens", "--by", "day")).total.runs).toBe(1);
});
