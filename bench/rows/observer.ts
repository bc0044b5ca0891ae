import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { Observer } from "../../src/observer/observer.ts";
import { siteOf } from "../../src/observer/site.ts";
import { PROJECT } from "../../test/support/paths.ts";
import type { World } from "../../test/support/scratch-world.ts";
import { until } from "../../test/support/until.ts";
import { type Bench, median, quantile, succeeded } from "../bench.ts";
import { sourceFiles } from "../words.ts";

const STORM = 10_000;
const WRITES = 100;
const BUNDLE = { bundle: true, format: "esm", platform: "node" } as const;

/** Loads the observer and takes an opening scan, as the first turn of a process does once its store is open. */
const NEW_PROCESS = `
  import "./src/store/file-lock.ts";
  const start = performance.now();
  const { Observer } = await import("./src/observer/observer.ts");
  const { siteOf } = await import("./src/observer/site.ts");
  const observer = new Observer(siteOf({ home: process.env.MUSTER_HOME, session: "new", directory: ".", settings: {} }));
  await observer.open(1, () => {});
  console.log(performance.now() - start);
  observer.settle();`;

/** Writes files at uneven intervals, every other one by rename, and prints when each write began. */
const WRITER = `
  const fs = require("node:fs"), began = {};
  (async () => {
    for (const [index, path] of process.argv.slice(1).entries()) {
      await new Promise((done) => setTimeout(done, 15 + ((index * 7) % 20)));
      began[path] = performance.timeOrigin + performance.now();
      fs.writeFileSync(index % 2 ? path : path + ".tmp", "written");
      if (index % 2 === 0) fs.renameSync(path + ".tmp", path);
    }
    console.log(JSON.stringify(began));
  })();`;

async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** A repository whose files are old enough for their stamps to be trusted. */
async function settledWorld(bench: Bench, count: number) {
  const files = sourceFiles(count, bench.options.seed);
  const world = await bench.world({ files: { ...files, ".gitignore": "node_modules/\ndist/\n*.log\n" } });
  await sleep(2100);
  const spread = (wanted: number, from: number) =>
    Object.keys(files).filter((_, index) => index % Math.floor(count / wanted) === from);
  return { world, edited: spread(10, 0), written: spread(WRITES, 1) };
}

/** One session's observer, with the time at which it reported each file. */
function observe(world: World) {
  const observer = new Observer(
    siteOf({ home: world.musterHome, session: "warm", directory: world.repo, settings: {} }),
  );
  const seen = new Map<string, number>();
  let turns = 0;
  async function turn(act: () => unknown) {
    seen.clear();
    const start = performance.now();
    const observation = await observer.open(++turns, ({ path }) =>
      seen.set(path, performance.timeOrigin + performance.now()),
    );
    const opening = performance.now() - start;
    await act();
    let changes = { count: 0, gaps: [""] };
    const closing = await timed(async () => {
      changes = await observation.close();
      observer.settle();
    });
    if (changes.gaps.length > 0) throw new Error(changes.gaps[0]);
    return { opening, closing, count: changes.count };
  }
  return { turn, seen, close: () => observer.close() };
}

async function rowsAt(bench: Bench, count: number, firstSnapshotMust: number) {
  const among = `${count.toLocaleString("en")} files`;
  const { world, edited, written } = await settledWorld(bench, count);
  const { turn, seen, close } = observe(world);
  const first = await turn(() => {});
  bench.report({
    measure: `First snapshot of ${among}`,
    value: first.opening / 1000,
    unit: "s",
    must: firstSnapshotMust,
  });

  const outfile = join(import.meta.dirname, "observer-scan.mjs");
  const stdin = { contents: NEW_PROCESS, resolveDir: PROJECT };
  buildSync({ stdin, outfile, external: ["@photostructure/sqlite"], ...BUNDLE });
  const edit = () => {
    for (const path of edited) appendFileSync(join(world.repo, path), "// more\n");
  };
  const times = await bench.medians({
    git: () => succeeded(world.spawn("git", ["--no-optional-locks", "status", "--porcelain"])),
    warm: async () => (await turn(edit)).closing,
    cold: async () => (await succeeded(world.spawn(process.execPath, [outfile]))).json,
  });
  bench.ratio(`A turn's scan of ${among}, over git status`, times.warm, times.git, { must: 1.5, goal: 1 });
  bench.ratio("The same in a new process", times.cold, times.git, { must: 4, goal: 2 });

  await turn(async () => {
    const began = (await succeeded(world.spawn(process.execPath, ["-e", WRITER, ...written]))).json;
    await until(() => written.every((path) => seen.has(path)));
    const delays = written.map((path) => seen.get(path) - began[path]);
    const measure = `File write to live event among ${among}`;
    bench.report({ measure: `${measure}, median`, value: median(delays), unit: "ms", must: 20, goal: 12 });
    bench.report({ measure: `${measure}, p95`, value: quantile(delays, 0.95), unit: "ms", must: 40 });
  });
  close();
}

async function storm(bench: Bench, count: number) {
  const world = await bench.world();
  const { turn, seen, close } = observe(world);
  const script = `for (let n = 0; n < ${count}; n++) {
    if (n % 100 === 0) fs.mkdirSync("d" + n / 100);
    fs.writeFileSync("d" + Math.floor(n / 100) + "/f" + n, ("line " + n + "\\n").repeat(100));
  }`;
  const { closing, count: found } = await turn(() =>
    succeeded(world.spawn(process.execPath, ["-e", script])),
  );
  close();
  if (found !== count || seen.size !== count)
    throw new Error(`Of ${count} files, ${found} found and ${seen.size} live`);
  const measure = `Exact receipt after a storm of ${count.toLocaleString("en")} new files`;
  bench.report({ measure, value: closing / 1000, unit: "s", must: count / STORM });
}

export default async function observer(bench: Bench) {
  // The observer looks for its second thread beside its own code, which here is this bundle.
  buildSync({ entryPoints: ["src/observer/stamp-thread.ts"], outdir: import.meta.dirname, ...BUNDLE });
  await storm(bench, STORM * bench.options.scale);
  await rowsAt(bench, 10_000, 1);
  await rowsAt(bench, 100_000, 8);
}
