import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { Observer } from "../../src/observer/observer.ts";
import { fullRead, listed, observed } from "./observed.ts";

const bytesKept = (tree) => Number.parseInt(tree.sh("du -sb ../home"), 10);
const count = (tree, pattern) => Number(tree.sh(`find ../home/snapshots/caches -name '${pattern}' | wc -l`));

test("the store stays under its cap, and the oldest turns go first", async () => {
  const tree = observed({ settings: { maxStoreMb: 2 } });
  for (let turn = 1; turn <= 12; turn++) {
    await tree.turn(() => tree.write("data", randomBytes(200_000)));
    expect(bytesKept(tree)).toBeLessThan(2 * 1024 * 1024 + 100_000);
  }
  const kept = Array.from({ length: 12 }, (_, index) => tree.bundle(index + 1) !== null);
  expect(kept).toEqual(kept.toSorted());
  expect([kept[0], kept[10]]).toEqual([false, true]);
  expect(await tree.undo()).toEqual([]);
});

test("packs do not pile up, and every turn can still be undone", async () => {
  const tree = observed({ setUp: "mkdir many; cd many; seq 300 | xargs touch" });
  const start = fullRead(tree.root);
  for (let turn = 1; turn <= 40; turn++)
    await tree.turn(() => tree.write(`${turn % 2 ? "many/" : ""}f${turn % 30}`, `${turn}`));
  expect([count(tree, "*.pack") <= 18, count(tree, "*.base")]).toEqual([true, 1]);
  for (let turn = 40; turn >= 1; turn--) expect(await tree.undo(turn)).toEqual([]);
  expect(fullRead(tree.root)).toEqual(start);
});

test("everything kept is the owner's alone", async () => {
  const tree = observed({ setUp: "echo one > a" });
  await tree.turn("echo two > a");
  await tree.undo();
  expect(tree.sh("find ../home -perm /077")).toBe("");
});

test.each(["state", "*.base", "*.pack"])("a lost %s costs only a fresh snapshot", async (name) => {
  const tree = observed({ setUp: "echo one > a" });
  await tree.turn(() => {});
  tree.sh(`rm ../home/snapshots/caches/*/${name}`);
  expect(listed(await tree.turn("echo two > a"))).toEqual(["M a"]);
  expect(await tree.undo()).toEqual([]);
});

test("a damaged copy is never restored, and is replaced", async () => {
  const tree = observed({ setUp: "echo one > a; echo two > b" });
  await tree.turn(() => {});
  tree.sh(
    "sed -i s/one/eno/ ../home/snapshots/caches/*/*.pack; truncate -s -2 ../home/snapshots/caches/*/*.pack",
  );
  await tree.turn("rm a");
  expect(await tree.undo()).toEqual([{ path: "a", reason: "its copy is missing or damaged" }]);
  await tree.turn("rm b");
  expect(await tree.undo()).toEqual([]);
});

test("a running turn outlives another session's erasure, and both say that they overlapped", async () => {
  const tree = observed({ setUp: "mkdir sub; echo one > sub/a" });
  await tree.turn(() => {});
  const other = new Observer({
    ...tree.site,
    session: "two",
    tree: { ...tree.site.tree, root: `${tree.root}/sub` },
  });
  const changes = await tree.turn(async () => {
    const theirs = await other.open(1, () => {});
    tree.sh("rm sub/a");
    expect(await theirs.close()).toMatchObject({ overlapped: true, count: 1 });
    other.close();
    tree.site.storage.erase("two", tree.root);
  });
  expect(changes.overlapped).toBe(true);
  expect(await tree.undo()).toEqual([]);
  expect((await tree.turn(() => {})).overlapped).toBeUndefined();
});

test("a running turn does not keep what an erased session had copied", async () => {
  const tree = observed({ setUp: "seq 500 > a; echo qzjx > gone" });
  const other = new Observer({ ...tree.site, session: "two" });
  const theirs = await other.open(1, () => {});
  tree.sh("rm gone");
  await theirs.close();
  other.settle();
  other.close();
  const [pack] = tree.sh("ls ../home/snapshots/caches/* | grep pack").split("\n");
  const holders = () => tree.sh(`find ../home -name ${pack}`);
  await tree.turn(() => {
    tree.site.storage.erase("two", tree.root);
    expect(holders()).toContain("open/one");
  });
  expect(holders()).toBe("");
});
