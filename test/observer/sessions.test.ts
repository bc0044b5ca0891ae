import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openMuster } from "../../src/index.ts";
import { createWorld, gate, hang, run, say, until } from "../support/world.ts";
import { fullRead, listed, sha256 } from "./observed.ts";
import { CHAT, shellTurn } from "./turns.ts";

const files = { "a.txt": "one\n", "b.txt": "two\n", "d/c.txt": "three\n" };

async function library(world) {
  const muster = await openMuster({ home: world.musterHome, env: world.env, cwd: world.repo });
  onTestFinished(() => muster.close());
  return muster;
}

test("user and agent are told what changed since the last turn, once", async () => {
  const world = await createWorld({ files });
  await shellTurn(world, "echo x >> a.txt");
  world.write("b.txt", "mine\n");
  expect(await (await library(world)).changes.drift("work")).toEqual([{ path: "b.txt", change: "modified" }]);

  const text = '1 file changed on disk since the last turn: "b.txt" (modified).';
  const second = await shellTurn(world, "true");
  expect(second.events).toContainEqual({ type: "notice", text });
  expect(second.events).toContainEqual(expect.objectContaining({ type: "changes", count: 0 }));
  await shellTurn(world, "true");
  expect(world.model.last.text.split(text)).toHaveLength(2);
});

test("a killed turn is closed late, and its undo lists the files and asks first", async () => {
  const world = await createWorld({ files });
  world.model.script(run("echo x >> a.txt"), hang());
  const running = world.start([...CHAT, "--json", "go"]);
  await running.event("tool.result");
  expect((await world.muster(["changes", "work"])).code).toBe(3);
  expect(await (await library(world)).changes.diffs("work")).toMatchObject([
    { text: "@@ -1,1 +1,2 @@\n one\n+x\n" },
  ]);
  await running.kill("SIGKILL");
  world.write("b.txt", "mine\n");

  const changes = await world.muster(["changes", "work"]);
  expect(changes.stdout).toBe("M a.txt  +1 -0\nM b.txt  +1 -1\n");
  expect(changes.stderr).toContain("closed late");
  const unasked = await world.muster(["undo", "work"]);
  expect([unasked.code, world.read("b.txt")]).toEqual([5, "mine\n"]);
  expect(unasked.stderr).toMatch(/closed late.*M b\.txt.*--yes/s);
  expect((await world.muster(["undo", "work", "--yes"])).code).toBe(0);
  expect(world.git("status", "--porcelain")).toBe("");
});

test("two sessions that overlap both say so", async () => {
  const world = await createWorld({ files });
  const held = gate();
  world.model.script(run("echo x >> a.txt"), say(held.opened, "Done."));
  const first = world.start([...CHAT, "--session", "first", "--json", "go"]);
  await world.model.received(2);
  await shellTurn(world, "echo x >> b.txt");
  held.open();
  await first.done;

  const { changes } = await library(world);
  expect(await changes.list("first")).toMatchObject({ overlapped: true, count: 2 });
  expect(await changes.list("work")).toMatchObject({ overlapped: true, count: 1 });
  await expect(changes.undo("first")).rejects.toMatchObject({ code: "refused" });
});

test("an undo that is killed at any step is finished, and not reversed, by asking again", async () => {
  const world = await createWorld({ files });
  const before = fullRead(world.repo);
  await shellTurn(world, "echo x >> a.txt; rm -r d; echo x > d; mkdir n; echo x > n/n");
  const after = fullRead(world.repo);
  const { changes } = await library(world);
  const NODE_OPTIONS = `--import=${join(import.meta.dirname, "kill-at.mjs")}`;
  for (const KILL_AT of ["1", "2", "3", "4", "5"]) {
    const killed = await world.muster(["undo", "work", "--turn", "1"], { env: { NODE_OPTIONS, KILL_AT } });
    expect(killed.child.signalCode).toBe("SIGKILL");
    expect(await changes.undo("work")).toMatchObject({ undoes: 1, count: 4 });
    expect([fullRead(world.repo), world.exists("n")]).toEqual([before, false]);
    await changes.undo("work");
    expect(fullRead(world.repo)).toEqual(after);
  }
});

test("undo refuses a conflict, warns of a moved HEAD, and leaves HEAD and the index alone", async () => {
  const world = await createWorld({ files });
  await shellTurn(world, "echo x | tee -a a.txt b.txt; git commit -am more");
  world.write("b.txt", "mine\n");
  const refused = await world.muster(["undo", "work", "--yes"]);
  expect([refused.code, world.read("a.txt")]).toEqual([5, "one\nx\n"]);
  expect(refused.stderr).toContain("b.txt: changed since");

  world.git("checkout", "b.txt");
  expect((await world.muster(["undo", "work"])).stderr).toContain("HEAD has moved");
  expect(world.git("status", "--porcelain")).toBe(" M a.txt\n M b.txt\n");
});

test("a turn whose copies are gone keeps its receipt, and says that it is too old", async () => {
  const world = await createWorld({ files });
  const { ended } = await shellTurn(world, "echo x >> a.txt");
  rmSync(join(world.musterHome, "snapshots"), { recursive: true });
  const undo = await world.muster(["undo", "work"]);
  expect([undo.code, undo.stderr]).toEqual([5, expect.stringContaining("too old")]);
  const { changes } = await library(world);
  expect(`sha256:${sha256(await changes.receipt("work"))}`).toBe(ended.receipt);
  expect(await changes.diffs("work")).toMatchObject([{ path: "a.txt", omitted: "not-kept" }]);
});

test("a turn completes when the observer cannot work at all", async () => {
  const world = await createWorld({ files });
  world.write(join(world.musterHome, "snapshots"), "not a folder");
  await shellTurn(world, "echo x >> a.txt");
  expect((await world.muster(["receipt", "work"])).json).toMatchObject({ complete: false, entries: [] });
});

test("a large turn is stored in pages, found by path, and erased with its session", async () => {
  const world = await createWorld({ files });
  const { ended } = await shellTurn(
    world,
    "cd d; seq 1000 2500 | xargs touch; echo words-to-erase > ../b.txt",
  );
  await shellTurn(world, "rm 2500", ["--session", "inner", "--cwd", "d"]);
  const { changes, sessions } = await library(world);
  expect(`sha256:${sha256(await changes.receipt("work"))}`).toBe(ended.receipt);
  expect(listed(await changes.list("work")).slice(-2)).toEqual(["A d/2499", "A d/2500"]);
  expect(JSON.stringify(await sessions.events("work")).length).toBeLessThan(50_000);
  expect(await changes.history("d/2500")).toMatchObject([
    { session: "inner", turn: 1, path: "2500", change: "deleted" },
    { session: "work", turn: 1, path: "d/2500", change: "added", prompt: "go" },
  ]);
  expect(await changes.history("2500")).toEqual([]);

  await sessions.delete("work");
  await sessions.delete("inner");
  const kept = readdirSync(join(world.musterHome, "snapshots"), { recursive: true });
  expect([kept.sort(), await changes.history("b.txt")]).toEqual([
    ["caches", "open", "sessions", "tally"],
    [],
  ]);
});

test("a key in an ordinary file is redacted in diffs, and a secret file's text is in no output", async () => {
  const key = `ghp_${"k3".repeat(18)}`;
  const world = await createWorld({ files });
  world.write("../source", `${key}\nplain-looking-value\n`);
  const turn = await shellTurn(world, "cp ../source .env; head -1 ../source > a.txt");
  const { changes } = await library(world);
  const shown = turn.stdout + JSON.stringify([await changes.diffs("work"), await changes.list("work")]);
  expect(shown).toContain("+[REDACTED]");
  expect(shown).not.toMatch(new RegExp(`${key}|plain-looking|${sha256(world.read(".env"))}`));
  const patch = await world.muster(["changes", "work", "--patch"]);
  expect(patch.stdout).not.toContain("plain-looking");
  expect(patch.stderr).toContain("Left out .env");
});

test("in a tree large enough for a second thread, no change is missed", async () => {
  const world = await createWorld();
  const inFolders = (script) => `for d in $(seq 100); do mkdir -p $d; (cd $d; ${script}); done`;
  await world.spawn("sh", ["-c", inFolders("seq 60 | xargs touch")]).done;
  // Until the files are two seconds old, no stamp is trusted and the thread has nothing to vouch for.
  await until(() => Date.now() > statSync(join(world.repo, "100/60")).ctimeMs + 2100);
  const turn = await shellTurn(world, `sleep 0.5; ${inFolders("[ $((d % 3)) = 0 ] || echo x > 7")}`);
  expect(await turn.event("changes")).toMatchObject({ count: 67, gaps: [] });
});
