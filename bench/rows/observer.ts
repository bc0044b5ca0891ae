import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { run, say } from "../../src/demo/scripted-model/index.ts";
import { Observer } from "../../src/observer/observer.ts";
import { siteOf } from "../../src/observer/site.ts";
import { PROJECT } from "../../test/support/paths.ts";
import type { World } from "../../test/support/scratch-world.ts";
import { until } from "../../test/support/until.ts";
import { type Bench, median, quantile, succeeded } from "../bench.ts";
import { sourceFiles } from "../words.ts";

const STORM = 10_000;
const WRITES = 100;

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
    const acted = performance.now();
    const { gaps } = await observation.close();
    observer.settle();
    const closing = performance.now() - acted;
    if (gaps.length > 0) throw new Error(gaps[0]);
    return { opening, closing };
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
  buildSync({
    stdin,
    outfile,
    external: ["@photostructure/sqlite"],
    bundle: true,
    format: "esm",
    platform: "node",
  });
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

/** Through the built program: from the end of the agent's command until the receipt is in the record. */
async function storm(bench: Bench, count: number) {
  const world = await bench.world();
  const script = `for (let n = 0; n < ${count}; n++) {
    if (n % 100 === 0) fs.mkdirSync("d" + n / 100);
    fs.writeFileSync("d" + Math.floor(n / 100) + "/f" + n, ("line " + n + "\\n").repeat(100));
  }
  fs.writeFileSync(process.env.TMPDIR + "/ended", String(Date.now()));`;
  world.model.script(run(`node -e '${script}'`), say("Done."));
  const chat = world.start(["chat", "--runtime", "native", "--access", "full", "--json", "go"]);
  let lastPrinted = 0;
  chat.child.stdout.on("data", () => {
    lastPrinted = Date.now();
  });
  const { events } = await succeeded(chat);
  const live = new Set(events.filter(({ type }) => type === "file.changed").map(({ path }) => path)).size;
  const found = events.find(({ type }) => type === "changes").count;
  if (found !== count || live !== count)
    throw new Error(`Of ${count} files, ${found} found and ${live} live`);
  const measure = `Exact receipt after a storm of ${count.toLocaleString("en")} new files`;
  const seconds = (lastPrinted - Number(world.read("../tmp/ended"))) / 1000;
  bench.report({ measure, value: seconds, unit: "s", must: count / STORM });
}

export default async function observer(bench: Bench) {
  await storm(bench, STORM * bench.options.scale);
  await rowsAt(bench, 10_000, 1);
  await rowsAt(bench, 100_000, 8);
}
