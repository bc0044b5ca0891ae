import { expect, test } from "vitest";
import { diffsSoFar } from "../../src/observer/look.ts";
import { listed, observed } from "./observed.ts";

const setUp = "echo one > a; mkdir d build; echo two > d/c; echo build/ > .gitignore; echo K=1 > .env";

/** Runs a script, and waits until the live events have caught up with it. */
async function expectLive(tree, script, expected) {
  const marker = `marker-${Math.random()}`;
  const seen = () => listed({ files: tree.live }).filter((line) => !line.includes("marker-"));
  tree.live.length = 0;
  tree.sh(`${script}; touch ${marker}`);
  await expect.poll(() => tree.live.map(({ path }) => path)).toContain(marker);
  await expect.poll(() => seen().sort()).toEqual(expected);
}

test("changes are reported while the turn runs", async () => {
  const tree = observed({ setUp });
  await tree.open();
  await expectLive(tree, "echo x > tmp; mv tmp a", ["M a"]);
  await expectLive(tree, "touch a; echo x > build/x; git init -q; touch .codex; chmod 444 .codex", []);
  await expectLive(tree, "mkdir -p n/e/w; echo x > n/e/w/f", ["A n/e/w/f"]);
  await expectLive(tree, "echo y >> n/e/w/f", ["M n/e/w/f"]);
  await expectLive(tree, "mv n m", ["A m/e/w/f", "D n/e/w/f"]);
  await expectLive(tree, "echo z >> m/e/w/f", ["M m/e/w/f"]);
  await expectLive(tree, "mv d ../away; ln -s ../away d; echo x >> d/c", ["A d", "D d/c"]);
});

test("a directory that was deleted and recreated is watched afresh, also between turns", async () => {
  const tree = observed({ setUp });
  await tree.turn(async () => {
    await expectLive(tree, "rm -r d; mkdir d", ["D d/c"]);
    await expectLive(tree, "echo x > d/new", ["A d/new"]);
  });
  tree.sh("rm -r d; mkdir d");
  await tree.open();
  await expectLive(tree, "echo x > d/later", ["A d/later"]);
});

test("a storm that overflows the system's queue is still reported in full", async () => {
  const tree = observed({ setUp });
  const changes = await tree.turn(async () => {
    tree.sh("cd d; seq 10000 | xargs touch");
    await expect.poll(() => tree.live.length).toBe(10_000);
  });
  expect([changes.count, tree.live.length]).toEqual([10_000, 10_000]);
});

test("diffs so far come from the opening snapshot, and show nothing secret or out of scope", async () => {
  const tree = observed({ setUp });
  await tree.open();
  tree.sh("echo x | tee -a a .env build/x ../outside; ln -s .. up");
  const diffs = [];
  for await (const diff of diffsSoFar(tree.site, ["a", ".env", "d/c", "build/x", "../outside", "up/outside"]))
    diffs.push(diff);
  expect(diffs).toEqual([
    { path: "a", change: "modified", text: "@@ -1,1 +1,2 @@\n one\n+x\n", lines: { added: 1, removed: 0 } },
    { path: ".env", change: "modified", text: "", lines: null, omitted: "secret" },
  ]);
});
