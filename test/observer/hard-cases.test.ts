import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exactPath, percentDecode } from "../../src/observer/paths.ts";
import { receiptOf } from "../../src/observer/receipt.ts";
import { differences, fullRead, listed, observed } from "./observed.ts";

const BASE = "echo one > a; echo two > b; mkdir d; echo three > d/c";
const REPO = `${BASE}; commit`;
const IGNORING = `${BASE}; echo build/ > .gitignore; mkdir build; echo kept > build/kept; echo junk > build/junk`;
const FORCED = `${IGNORING}; commit; git add -f build/kept; commit`;
const LIBRARY = "mkdir ../lib; (cd ../lib; mkdir build; echo x > x; echo y > build/y; commit)";

// Name, set-up, the turn, and the changes that it makes.
// biome-ignore format: one case a line
const CASES: [string, string, string, string[]][] = [
  ["dirty, staged and untracked files left alone", `${REPO}; echo x >> a; echo x >> b; git add b; echo u > u`, "echo x >> d/c", ["M d/c"]],
  ["dirty, staged and untracked files changed again", `${REPO}; echo x >> a; echo x >> b; git add b; echo u > u`, "echo y | tee -a a b u", ["M a", "M b", "M u"]],
  ["a dirty file put back as committed", `${REPO}; echo x >> a`, "git checkout a", ["M a"]],
  ["a new rule hides nothing", REPO, "printf 'a\\nd/\\ngen/\\n' > .gitignore; mkdir gen; echo x | tee -a a d/c gen/x", ["A .gitignore", "M a", "M d/c", "A gen/x"]],
  ["a dropped rule adds no old file", `${IGNORING}; commit`, ": > .gitignore", ["M .gitignore"]],
  ["a tracked file in an ignored directory", FORCED, "echo x >> build/kept", ["M build/kept"]],
  ["the same with a split index", `${FORCED}; git update-index --split-index`, "echo x >> build/kept", ["M build/kept"]],
  ["the same with a sparse index", `${FORCED}; git sparse-checkout set --sparse-index build`, "echo x >> build/kept", ["M build/kept"]],
  ["the same in a SHA-256 repository", `git init -q --object-format=sha256; ${FORCED}`, "echo x >> build/kept", ["M build/kept"]],
  ["the same in a linked worktree", `mkdir ../main; cd ../main; ${FORCED}; git worktree add ../work`, "echo x >> build/kept", ["M build/kept"]],
  ["excludes outside the tree do not count", `${REPO}; mkdir .git/info; echo d/ | tee .git/info/exclude ../all; git config core.excludesFile ../all`, "echo x > d/new", ["A d/new"]],
  ["a deeper rule overrides", `${BASE}; echo out/ > .gitignore; echo '!out/' > d/.gitignore; mkdir d/out`, "echo x > d/out/x", ["A d/out/x"]],
  ["a file in place of a pruned directory", "echo build/ > .gitignore; mkdir build", "rmdir build; echo x > build", ["A build"]],
  ["a commit mid-turn", `${REPO}; echo x >> b`, "echo x >> a; commit", ["M a"]],
  ["a stash", `${REPO}; echo x >> a; echo u > u`, "git stash -u", ["M a", "D u"]],
  ["a reset", `${REPO}; echo x >> a; rm b; commit`, "git reset --hard HEAD~", ["M a", "A b"]],
  ["a branch switch", `${REPO}; git checkout -b side; echo s > s; git rm -r d; commit`, "git checkout main", ["A d/c", "D s"]],
  ["same size, mtime restored", `${REPO}; git config core.trustctime false`, "touch -r a ../was; echo eno > a; touch -r ../was a", ["M a"]],
  ["created then deleted, touched, rewritten alike", REPO, "echo t > t; rm t; touch a; echo two > b", []],
  ["a rename", REPO, "mv a z; mv d e", ["D a", "D d/c", "A e/c", "A z"]],
  ["a file and a directory swap", REPO, "rm -r a d; mkdir -p a/empty; echo x > a/x; echo y > d", ["D a", "A a/x", "A d", "D d/c"]],
  ["the executable bit", `${REPO}; git config core.fileMode false`, "chmod +x a; chmod 600 b", ["M a"]],
  ["links", `${REPO}; ln -s a old; ln -s a was`, "ln -sfn b old; ln -s /nowhere new; rm a was; ln -s d a; echo a > was", ["M a", "A new", "M old", "M was"]],
  ["a directory becomes a link", `${REPO}; mkdir ../far; echo far > ../far/c`, "rm -r d; ln -s ../far d", ["A d", "D d/c"]],
  ["FIFOs", `${BASE}; mkfifo old .gitignore`, "mkfifo new; echo x >> a", ["M a"]],
  ["binary files", `${REPO}; head -c 600000 /dev/urandom > big; printf 'a\\0b' > gone`, "printf '\\0' >> big; rm gone; printf '\\0\\1' > new", ["M big", "D gone", "A new"]],
  ["empty files and missing line ends", `${BASE}; touch gone full; printf x > e`, "rm gone; touch new; echo x > full; : > a; printf two > b; echo x > e", ["M a", "M b", "M e", "M full", "D gone", "A new"]],
  ["a file rewritten whole", "seq 3000 > a", "seq 5000 8000 > a", ["M a"]],
  ["text that is not UTF-8", "printf 'caf\\351\\n' > a", "printf 'th\\351\\n' >> a", ["M a"]],
  ["odd names", REPO, `for n in 'bad\\377' 'caf\\303\\251' 'cafe\\314\\201' 'l\\nf' 'q"\\\\ %%41' '\\357\\275\\236' '\\360\\237\\230\\200'; do echo x > "$(printf "$n")"; done`, ["A bad%FF", "A cafe\u0301", "A caf\u00e9", "A l\nf", 'A q"\\ %41', "A \uff5e", "A \u{1f600}"]],
  ["nested repositories, even empty", `${REPO}; git init -q empty; mkdir in; (cd in; echo i > i; commit)`, "echo x | tee -a in/i empty/e; git init -q fresh; echo f > fresh/f", ["A empty/e", "A fresh/f", "M in/i"]],
  ["a submodule keeps its own rules", `${IGNORING}; commit; ${LIBRARY}; git submodule add ../lib lib; commit`, "echo x | tee -a lib/x lib/build/y", ["M lib/build/y", "M lib/x"]],
  ["a nested repository's tracked file in an ignored directory", `mkdir in; cd in; ${FORCED}`, "echo x >> in/build/kept", ["M in/build/kept"]],
  ["an unborn HEAD", `git init -q; ${IGNORING}`, "echo x >> a", ["M a"]],
  ["no repository", IGNORING, "echo x >> a; rm b", ["M a", "D b"]],
  ["a sparse checkout widened", `${REPO}; git sparse-checkout set other`, "git sparse-checkout add d", ["A d/c"]],
  ["assume-unchanged and skip-worktree", `${REPO}; git update-index --assume-unchanged a; git update-index --skip-worktree b`, "echo x | tee -a a b", ["M a", "M b"]],
  ["a line-ending edit under autocrlf", `${REPO}; git config core.autocrlf true`, "printf 'one\\r\\n' > a", ["M a"]],
  ["a clean filter", `git init -q; git config filter.up.clean 'tr a-z A-Z'; echo 'a filter=up' > .gitattributes; ${REPO}`, "echo ONE > a", ["M a"]],
  ["objects pruned", `${REPO}; echo x >> a; git add a`, "echo y >> a; git reset -q; git gc -q --prune=now", ["M a"]],
  [".git deleted", FORCED, "rm -rf .git; echo x | tee -a a build/kept", ["M a", "M build/kept"]],
  ["a directory deleted and recreated", REPO, "rm -r d; mkdir d; echo new > d/c; echo n > d/n", ["M d/c", "A d/n"]],
  ["empty read-only dotfiles", `${REPO}; touch .keep; chmod 444 .keep`, "rm -f .keep; mkdir .github; touch .nojekyll .github/x; chmod 444 .nojekyll .github/x", ["A .github/x", "D .keep", "A .nojekyll"]],
  ["a real file with a placeholder's name", REPO, "touch .mcp.json; echo x > .bashrc; chmod 444 .bashrc", ["A .bashrc", "A .mcp.json"]],
];

test.each(CASES)("%s", async (_, setUp, script, expected) => {
  const tree = observed({ setUp });
  const before = fullRead(tree.root);
  const pristine = join(tree.top, "pristine");
  tree.sh(`cp -a . ${pristine}; find ${pristine} \\( -name .git -o -type p \\) -prune -exec rm -rf {} +`);
  await tree.turn(() => {});
  const changes = await tree.turn(script);
  const after = fullRead(tree.root);

  expect(listed(changes)).toEqual(expected);
  const { complete, entries } = JSON.parse(receiptOf(changes));
  expect(entries.map((entry) => ({ ...entry, path: percentDecode(entry.path) }))).toEqual(
    differences(before, after),
  );
  expect([complete, changes.gaps, changes.drift]).toEqual([true, [], []]);
  expect(tree.live.map(exactPath)).toEqual(expect.arrayContaining(changes.files.map(exactPath)));
  if (expected.length === 0) return;

  tree.write("../patch", tree.patch().bytes);
  tree.sh(`cd ${pristine}; git apply ../patch`);
  expect(differences(fullRead(pristine), after)).toEqual([]);

  expect(await tree.undo()).toEqual([]);
  expect(differences(fullRead(tree.root), before)).toEqual([]);
  expect(await tree.undo()).toEqual([]);
  expect(fullRead(tree.root)).toEqual(after);
});

test("a secret file is reported and can be undone, and neither its contents nor its hash shows", async () => {
  const tree = observed({ setUp: "echo .env > .gitignore; echo A=first | tee .env id_rsa; commit" });
  const before = fullRead(tree.root);
  const changes = await tree.turn("echo A=second | tee .env id_rsa");
  const sides = { before: { type: "file" }, after: { type: "file" } };
  expect(changes.files).toEqual([
    { path: ".env", change: "modified", ...sides, lines: null, ignored: true, withheld: true },
    { path: "id_rsa", change: "modified", ...sides, lines: null, withheld: true },
  ]);
  expect(JSON.parse(receiptOf(changes)).entries).toEqual([{ path: "id_rsa", ...sides }]);
  expect(tree.patch().bytes).toHaveLength(0);
  await tree.undo();
  expect(fullRead(tree.root)).toEqual(before);
});

test("a secret that is moved or copied stays withheld, in the undo too", async () => {
  const tree = observed({ setUp: "echo A=first > .env; echo B=second > a.pem" });
  const changes = await tree.turn("mv .env settings; cp a.pem copy; echo C=third > a.pem.bak");
  expect(changes.files.map(({ withheld }) => withheld)).toEqual([true, true, true, true]);
  await tree.undo();
  for (const turn of [1, 2]) expect(tree.patch(turn).bytes).toHaveLength(0);
});

test("a stray log does not alter the receipt, and writes in a pruned directory are not observed", async () => {
  const setUp = `${IGNORING}; printf '*.log\\ncache/\\n' >> .gitignore; commit`;
  const quiet = await observed({ setUp }).turn("echo x >> a");
  const noisy = await observed({ setUp }).turn(
    "mkdir d/cache; echo x | tee -a a run.log build/junk d/cache/x",
  );
  expect(listed(noisy)).toEqual(["M a", "A run.log"]);
  expect(noisy.pruned).toEqual(["build", "d/cache"]);
  expect(noisy.receipt).toBe(quiet.receipt);
});

test("settings add and prune directories, and the receipt says so", async () => {
  const tree = observed({ setUp: IGNORING, settings: { include: ["build"], prune: ["d"] } });
  const receipt = JSON.parse(receiptOf(await tree.turn("echo x | tee -a build/junk d/c")));
  expect(receipt).toMatchObject({
    entries: [{ path: "build/junk" }],
    scope: { include: ["build"], prune: ["d"] },
  });
});

test("rules and the index count from the next turn on, and what comes into view is no drift", async () => {
  const tree = observed({ setUp: `${IGNORING}; commit` });
  await tree.turn("git add -f build/kept; mkdir gen; echo g > gen/g; echo gen/ >> .gitignore");
  const next = await tree.turn("echo x | tee -a build/kept gen/g");
  expect([listed(next), next.drift]).toEqual([["M build/kept"], []]);
});

test("a session in a subfolder sees that subtree, under its ancestors' rules", async () => {
  const setUp = `mkdir -p 'p[1]'/app/{out,tmp,lib}; echo out/ > .gitignore; printf '/app/tmp\\nlib\\n' > 'p[1]'/.gitignore
    echo l > 'p[1]'/app/lib/l; git init -q; git add -f .; commit`;
  const tree = observed({ setUp, subfolder: "p[1]/app" });
  const changes = await tree.turn("echo x > top; cd p*/app; echo x | tee -a in out/x tmp/x lib/l");
  expect([listed(changes), changes.pruned]).toEqual([
    ["A in", "M lib/l"],
    ["out", "tmp"],
  ]);
});

test("a session inside an ignored directory is observed in full", async () => {
  const tree = observed({ setUp: `${IGNORING}; commit`, subfolder: "build" });
  const changes = await tree.turn("mkdir build/sub; echo x > build/sub/x");
  expect(JSON.parse(receiptOf(changes)).entries).toMatchObject([{ path: "sub/x" }]);
});

test("no configured program runs, and nothing in the workspace or its .git is touched", async () => {
  const tree = observed({
    setUp: `${FORCED}; git update-index --split-index; echo '* filter=spy diff=spy' > .gitattributes; echo x >> a
      printf '#!/bin/sh\\ntouch %s/../ran\\n' "$PWD" > ../spy; chmod +x ../spy
      for key in core.fsmonitor diff.external filter.spy.clean diff.spy.textconv; do git config $key "$PWD/../spy"; done`,
  });
  const stamps = () => tree.sh("find . -printf '%p %C@\\n' | sort");
  const before = stamps();
  expect((await tree.turn(() => {})).gaps).toEqual([]);
  expect(stamps()).toBe(before);
  expect(existsSync(join(tree.top, "ran"))).toBe(false);
});

test("a sandbox's placeholders are no changes, whether they come, go or are replaced", async () => {
  const placeholders =
    "mkdir -p .claude; touch .codex .mcp.json .claude/hooks; chmod 444 .codex .mcp.json .claude/hooks";
  const tree = observed({ setUp: BASE });
  expect(listed(await tree.turn(placeholders))).toEqual([]);
  expect(listed(await tree.turn("rm -f .codex .mcp.json; echo {} > .mcp.json"))).toEqual(["A .mcp.json"]);
});

test("an oversize file is hashed, and undo names it", async () => {
  const tree = observed({ setUp: `${BASE}; truncate -s 40M huge` });
  const before = fullRead(tree.root);
  const changes = await tree.turn("echo x | tee -a a huge");
  expect(changes.files).toMatchObject(differences(before, fullRead(tree.root)));
  expect(tree.patch().omitted).toEqual([{ path: "huge", reason: "too-large" }]);
  expect(await tree.undo()).toEqual([{ path: "huge", reason: "larger than 32 MiB, so no copy was kept" }]);
});
