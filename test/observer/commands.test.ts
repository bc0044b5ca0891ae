import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, run, say } from "../support/world.ts";
import { sha256 } from "./observed.ts";
import { CHAT, shellTurn } from "./turns.ts";

const files = { "a.txt": "one\ntwo\n", "old.txt": "old\n", ".gitignore": "*.log\n.env\n" };
const EDIT = "echo three >> a.txt; rm old.txt; mkdir src; echo new > src/new.txt";

test("a turn's changes stream live, then show as a list, a receipt and a patch", async () => {
  const world = await createWorld({ files });
  const clone = world.repository("clone", files);
  const turn = await shellTurn(world, EDIT);
  const expected = [
    { path: "a.txt", change: "modified", lines: { added: 1, removed: 0 } },
    { path: "old.txt", change: "deleted", lines: { added: 0, removed: 1 } },
    { path: "src/new.txt", change: "added", lines: { added: 1, removed: 0 } },
  ];
  for (const { path, change } of expected)
    expect(turn.events).toContainEqual({ type: "file.changed", path, change });
  expect((await world.muster(["changes", "work", "--json"])).json).toMatchObject(expected);

  const receipt = (await world.muster(["receipt", "work"])).stdout;
  expect(turn.ended.receipt).toBe(`sha256:${sha256(receipt)}`);
  const saved = world.write(join(world.root, "receipt.json"), receipt);
  const env = { MUSTER_HOME: join(world.root, "no-home") };
  const verify = async () => {
    const { code, json } = await world.muster(["receipt", "verify", saved, "--dir", clone, "--json"], {
      env,
    });
    return [json.state, code];
  };
  expect(await verify()).toEqual(["before", 1]);
  const patch = (await world.muster(["changes", "work", "--patch"])).stdout;
  world.git("-C", clone, "apply", world.write(join(world.root, "turn.patch"), patch));
  expect(await verify()).toEqual(["after", 0]);
  world.write(join(clone, "a.txt"), "other\n");
  expect(await verify()).toEqual(["neither", 1]);
  expect(world.exists(env.MUSTER_HOME)).toBe(false);
});

test("plain output has a line a file, then a summary", async () => {
  const world = await createWorld({ files });
  world.model.script(run(`${EDIT}; touch "$(printf 'x\\033[2Jy')"`), say("Done."));
  const { stderr } = await world.muster([...CHAT, "go"]);
  expect(stderr).toContain("  M a.txt\n");
  expect(stderr).toContain("  A x\\u001b[2Jy\n");
  expect(stderr).toMatch(/4 files changed, \+2 -1 · receipt sha256:\w{12}\n/);
});

test("an undo is a turn: the agent hears of it, and it can be undone", async () => {
  const world = await createWorld({ files });
  await shellTurn(world, EDIT);
  expect((await world.muster(["undo", "work", "--json"])).json).toMatchObject({
    turn: 2,
    undoes: 1,
    count: 3,
  });
  expect(world.git("status", "--porcelain")).toBe("");
  expect(world.exists("src")).toBe(false);

  await shellTurn(world, "true");
  expect(world.model.last.text).toContain('undid the file changes of turn 1. That changed 3 files: "a.txt"');
  expect(world.model.last.text).not.toContain("since the last turn");

  for (const flags of [[], ["--patch"]])
    expect(await world.muster(["changes", "work", ...flags])).toMatchObject({
      code: 0,
      stdout: "",
      stderr: expect.stringContaining("muster changes work --turn 2"),
    });
  const nothing = await world.muster(["undo", "work"]);
  expect([nothing.code, nothing.stderr]).toEqual([5, expect.stringContaining("muster undo work --turn 2")]);
  expect((await world.muster(["undo", "work", "--turn", "2"])).code).toBe(0);
  expect(world.read("src/new.txt")).toBe("new\n");
});

test("a patch from a subfolder of a SHA-256 repository applies there", async () => {
  const world = await createWorld({ env: { GIT_DEFAULT_HASH: "sha256" }, files: { "app/a.bin": "\0one" } });
  await shellTurn(world, "echo two >> a.bin; echo new > b.txt", ["--cwd", "app"]);
  const patch = world.write("../turn.patch", (await world.muster(["changes", "work", "--patch"])).stdout);
  await world.muster(["undo", "work"]);
  expect(world.git("status", "--porcelain")).toBe("");
  world.git("-C", "app", "apply", patch);
  expect([world.read("app/a.bin"), world.read("app/b.txt")]).toEqual(["\0onetwo\n", "new\n"]);
});

test("an export carries its receipts, and no file's contents", async () => {
  const world = await createWorld({ files });
  const { ended } = await shellTurn(world, "seq 200 | xargs touch; tr o Q < old.txt > a.txt");
  const exported = (await world.muster(["sessions", "export", "work"])).stdout;
  expect(exported).not.toContain("Qld");
  const env = { MUSTER_HOME: join(world.root, "elsewhere") };
  await world.muster(["sessions", "import", world.write("../work.jsonl", exported)], { env });
  const { stdout } = await world.muster(["receipt", "work"], { env });
  expect(`sha256:${sha256(stdout)}`).toBe(ended.receipt);
  expect((await world.muster(["search", "--file", "99", "--json"], { env })).json).toMatchObject([
    { session: "work", turn: 1 },
  ]);
  expect((await world.muster(["undo", "work"], { env })).stderr).toContain("ran elsewhere");
});

test("a file's history leaves out the sessions that need a role the caller lacks, as any search does", async () => {
  const world = await createWorld({ files });
  await shellTurn(world, EDIT, ["--role", "finance"]);
  const found = async (role) =>
    (await world.muster(["search", "--file", "a.txt", "--role", role, "--json"])).json;
  expect(await found("finance")).toMatchObject([{ session: "work", turn: 1 }]);
  expect(await found("support")).toEqual([]);
});

test("a patch leaves out a secret-looking file, and names any other that holds a key", async () => {
  const world = await createWorld({ files });
  await shellTurn(world, `echo ghp_${"k7".repeat(18)} >> a.txt; echo qzjx > key.pem; rm old.txt`);
  const { patch, ...rest } = (await world.muster(["changes", "work", "--patch", "--json"])).json;
  expect(rest).toEqual({ omitted: [{ path: "key.pem", reason: "secret" }], withKeys: ["a.txt"] });
  expect(patch).not.toContain("qzjx");
  expect((await world.muster(["changes", "work", "--patch"])).stderr).toContain("a.txt seems to hold a key");
});
