import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { run, say } from "../support/world.ts";
import { RUNTIMES, setUp, textsOf } from "./set-up.ts";

async function setUpPlaces(runtime?: string) {
  const parts = await setUp(runtime);
  const at = async (cwd: string) => (await parts.open({ cwd })).memory;
  const cloneOf = (url: string, name: string) => {
    const path = parts.world.repository(name);
    parts.world.git("-C", path, "remote", "add", "origin", url);
    return path;
  };
  return {
    ...parts,
    at,
    cloneOf,
    knownAt: async (cwd: string) => textsOf(await (await at(cwd)).list()).sort(),
  };
}

test("work/app and personal/app are different workspaces", async () => {
  const { world, at, chat } = await setUpPlaces();
  for (const [work, personal] of [
    [world.repository("work/app"), world.repository("personal/app")],
    [world.dir("work/notes"), world.dir("personal/notes")],
  ]) {
    await (await at(work)).add("The database is Heron");
    expect((await chat(["Which database?"], { cwd: personal })).sent).not.toContain("Heron");
    expect((await chat(["Which database?"], { cwd: work })).sent).toContain("Heron");
  }
});

test("subfolders, worktrees and clones are one workspace, also when a remote is added later", async () => {
  const { world, memory, chat, cloneOf } = await setUpPlaces();
  await memory.add("The database is Heron");
  world.git("worktree", "add", `${world.root}/tree`);
  world.git("clone", world.repo, `${world.root}/copy`);
  const recalls = async (cwd) => expect((await chat(["Which database?"], { cwd })).sent).toContain("Heron");
  for (const cwd of [world.dir("repo/src/deep"), `${world.root}/tree`, `${world.root}/copy`])
    await recalls(cwd);

  world.git("remote", "add", "origin", "git@example.com:Acme/shop.git");
  await recalls(world.repo);
  await recalls(cloneOf("https://token@example.com/acme/shop/", "far"));
});

test.each([
  "https://example.com/acme/shop.git",
  "https://ana:secret@example.com:443/acme/shop",
  "ssh://git@example.com:22/acme/shop.git",
  "example.com:/acme/shop",
])("%s is the same remote as its other spellings", async (url) => {
  const { at, cloneOf, knownAt, stored } = await setUpPlaces();
  await (await at(cloneOf("git@example.com:acme/shop.git", "one"))).add("shared");
  expect(await knownAt(cloneOf(url, "two"))).toEqual(["shared"]);
  expect(await knownAt(cloneOf(url.replace("shop", "shop2"), "three"))).toEqual([]);
  expect(await stored()).not.toContain("secret");
});

test("a repository that is given a known remote brings its memories and sessions along", async () => {
  const { world, memory, at, chat, cloneOf, knownAt } = await setUpPlaces();
  const clone = cloneOf("https://example.com/shop", "clone");
  await (await at(clone)).add("The database is Osprey");
  await memory.add("The cache is Heron");
  await chat(["-s", "work", "Hello"]);
  world.git("remote", "add", "upstream", "https://example.com/shop");
  for (const cwd of [world.repo, clone]) expect(await knownAt(cwd)).toHaveLength(2);
  expect((await chat(["-c", "work", "Which database and cache?"])).sent).toMatch(/Osprey.*Heron/s);
});

test("a renamed remote and `git init` keep the workspace, and another project in the folder does not", async () => {
  const { world, at, cloneOf, knownAt } = await setUpPlaces();
  const app = world.dir("app");
  await (await at(app)).add("first");
  expect(await knownAt(cloneOf("https://example.com/old-name", "app"))).toEqual(["first"]);
  world.git("-C", app, "remote", "set-url", "origin", "https://example.com/new-name");
  expect(await knownAt(app)).toEqual(["first"]);

  rmSync(app, { recursive: true });
  expect(await knownAt(cloneOf("https://example.com/unrelated", "app"))).toEqual([]);
  expect(await knownAt(cloneOf("https://example.com/new-name", "again"))).toEqual(["first"]);
});

test.each(["a folder", "a repository", "a clone"])(
  "%s made at a used path inherits nothing",
  async (kind) => {
    const { world, at, cloneOf, knownAt } = await setUpPlaces();
    await (await at(world.repository("app"))).add("first");
    rmSync(`${world.root}/app`, { recursive: true });
    const make = {
      "a folder": () => world.dir("app"),
      "a repository": () => world.repository("app"),
      "a clone": () => cloneOf("https://example.com/other", "app"),
    };
    expect(await knownAt(make[kind]())).toEqual([]);
  },
);

test.each(RUNTIMES)("%s cannot make a plain folder pass for another project", async (runtime) => {
  const { world, model, at, chat, cloneOf, knownAt } = await setUpPlaces(runtime);
  await (await at(cloneOf("https://example.com/shop", "shop"))).add("The database is Heron");
  const cwd = world.dir("notes");
  const claim =
    "git init -q && git remote add origin https://example.com/shop || echo gitdir: ../shop/.git > .git";
  model.script(run(`${claim}; touch tried`), say("Done."));
  await chat(["-s", "work", "Go"], { cwd });
  expect(world.exists("../notes/tried")).toBe(true);
  expect(await knownAt(cwd)).toEqual([]);
  expect((await chat(["-c", "work", "Which database?"], { cwd })).sent).not.toContain("Heron");
});

test("a memory of another workspace is reached through a session there", async () => {
  const { world, at, chat, muster, knownAt } = await setUpPlaces();
  const other = world.repository("other");
  const { id } = await (await at(other)).add("The database is Heron");
  await chat(["-s", "there", "Hello"], { cwd: other });
  expect((await world.muster(["memory", "show", id])).stderr).toContain("add --session NAME");
  const there = (...args) => muster("memory", ...args, "--session", "there");
  await there("edit", id, "The database is Egret");
  await there("promote", id, "--scope", "workspace");
  expect(await there("show", id)).toMatchObject({ text: "The database is Egret", scopes: ["workspace"] });
  expect([await knownAt(world.repo), await knownAt(other)]).toEqual([[], ["The database is Egret"]]);
  await there("forget", id);
  expect(await knownAt(other)).toEqual([]);
});
