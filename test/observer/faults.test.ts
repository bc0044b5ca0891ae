import fs from "node:fs";
import { homedir } from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { Observer } from "../../src/observer/observer.ts";
import { receiptOf } from "../../src/observer/receipt.ts";
import { siteOf } from "../../src/observer/site.ts";
import { fullRead, listed, observed } from "./observed.ts";

// These faults cannot be arranged on an ordinary disk, or not as root, so they are injected at the system call.
vi.mock("node:fs", async (original) => {
  const { default: real } = await original();
  const through = (name) => [name, (...args) => real[name](...args)];
  const names = [
    "openSync",
    "readdirSync",
    "appendFileSync",
    "renameSync",
    "watch",
    "lstatSync",
    "fstatSync",
  ];
  return { ...real, default: real, ...Object.fromEntries(names.map(through)) };
});

function intercept(name, replacement) {
  const real = fs[name];
  const spy = vi.spyOn(fs, name).mockImplementation((...args) => replacement(() => real(...args), ...args));
  onTestFinished(() => spy.mockRestore());
  return spy;
}

const fail = (name, code, when) =>
  intercept(name, (real, ...args) => {
    if (when.test(args.join(" "))) throw Object.assign(new Error(code), { code });
    return real();
  });

/** Makes every file's timestamps stand still, as they do within one tick of a coarse clock. */
function freezeStamps(at: number) {
  for (const name of ["lstatSync", "fstatSync"])
    intercept(name, (real) => {
      const stats = real();
      return stats && Object.assign(stats, { ctimeMs: at, mtimeMs: at });
    });
}

const setUp = "echo one > a; echo two > b; mkdir d; echo three > d/c";
const isComplete = (changes) => JSON.parse(receiptOf(changes)).complete;

test("what cannot be read is a gap, and never a delete or an add", async () => {
  const tree = observed({ setUp });
  let faults = [];
  const changes = await tree.turn(() => {
    tree.sh("echo x | tee -a a b d/new");
    faults = [fail("openSync", "EACCES", /work\/a /), fail("readdirSync", "EACCES", /work\/d /)];
  });
  expect([listed(changes), isComplete(changes)]).toEqual([["M b"], false]);
  expect(changes.gaps.sort()).toEqual(["a could not be read: EACCES.", "d could not be read: EACCES."]);

  const next = await tree.turn(() => faults.map((fault) => fault.mockRestore()));
  expect([listed(next), next.drift, isComplete(next)]).toEqual([[], [], false]);
  expect(isComplete(await tree.turn(() => {}))).toBe(true);
});

test.each([
  [2, ["M a"], []],
  [9, [], ["a could not be read: it kept changing while it was read."]],
])("a file that changes under %i reads", async (times, files, gaps) => {
  const tree = observed({ setUp });
  let left = times;
  const changes = await tree.turn(() => {
    tree.write("a", "changed");
    intercept("openSync", (real, path, flags) => {
      if (path.endsWith("work/a") && typeof flags === "number" && left-- > 0) tree.sh("echo x >> a");
      return real();
    });
  });
  expect([listed(changes), changes.gaps]).toEqual([files, gaps]);
});

test("a full disk leaves the turn incomplete, and the next one whole", async () => {
  const tree = observed({ setUp });
  let full = fail("appendFileSync", "ENOSPC", /\.pack/);
  expect((await tree.turn("echo x >> a")).gaps).toEqual(["File changes were not observed: ENOSPC."]);
  full.mockRestore();

  const changes = await tree.turn(() => {
    tree.sh("echo x >> a");
    full = fail("appendFileSync", "ENOSPC", /\.pack/);
  });
  expect([listed(changes), isComplete(changes)]).toEqual([["M a"], false]);
  full.mockRestore();
  await tree.turn("rm a");
  expect(await tree.undo()).toEqual([]);
});

test("an undo that fails half-way is taken back", async () => {
  const tree = observed({ setUp });
  await tree.turn("echo x | tee -a a b d/c new");
  const after = fullRead(tree.root);
  fail("renameSync", "ENOSPC", /work\/d\/c$/);
  await expect(tree.undo()).rejects.toThrow("ENOSPC");
  expect(fullRead(tree.root)).toEqual(after);
});

test("with no watches left it polls, and the receipt is the same", async () => {
  const { receipt } = await observed({ setUp }).turn("echo x >> d/c");
  fail("watch", "ENOSPC", /work\/d/);
  const tree = observed({ setUp });
  const observation = await tree.open();
  tree.sh("echo x >> d/c");
  await expect.poll(() => tree.live).toEqual([{ path: "d/c", change: "modified" }]);
  expect([observation.polling, (await observation.close()).receipt]).toEqual([true, receipt]);
});

test("a stamp from the last two seconds is not trusted", async () => {
  freezeStamps(1_000_000);
  const tree = observed({ setUp, now: () => 1_001_999 });
  expect(listed(await tree.turn("echo eno > a; echo n > d/n"))).toEqual(["M a", "A d/n"]);
});

test("a write that moves no timestamp, as through a memory map, is found only by rehashing", async () => {
  freezeStamps(1_000_000);
  expect(listed(await observed({ setUp }).turn("echo eno > a"))).toEqual([]);
  expect(listed(await observed({ setUp, settings: { rehash: true } }).turn("echo eno > a"))).toEqual(["M a"]);
});

test.each([
  [{ maxFiles: 2 }, "observer.max_files"],
  [{ maxReadMb: 1 }, "observer.max_read_mb"],
  [{ maxStoreMb: 1 }, "observer.max_store_mb"],
])("past %o nothing is copied, and the gap names the setting", async (settings, setting) => {
  const tree = observed({ setUp: `${setUp}; truncate -s 2M big`, settings });
  const observation = await tree.open();
  expect(tree.sh("find ../home -name '*.pack'")).toBe("");
  expect((await observation.close()).gaps).toEqual([expect.stringContaining(setting)]);
});

test("a turn that writes past the read budget keeps its other changes", async () => {
  const changes = await observed({ setUp, settings: { maxReadMb: 1 } }).turn("truncate -s 2M big; rm a");
  expect([listed(changes), changes.gaps]).toEqual([["D a"], [expect.stringMatching(/^big .*max_read_mb/)]]);
});

test("a home folder is observed only on request, and Muster's own home never", async () => {
  const { top, home, work } = observed({ setUp });
  vi.stubEnv("HOME", top);
  onTestFinished(() => vi.unstubAllEnvs());
  const turnWith = async (settings) => {
    const observer = new Observer(siteOf({ home, session: "wide", directory: homedir(), settings }));
    const observation = await observer.open(1, () => {});
    fs.appendFileSync(`${work}/a`, "x");
    return observation.close().finally(() => observer.close());
  };
  expect((await turnWith({})).gaps).toEqual([expect.stringContaining("observer.any_folder")]);
  expect(listed(await turnWith({ anyFolder: true }))).toEqual(["M work/a"]);
});
