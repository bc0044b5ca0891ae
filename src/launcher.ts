#!/usr/bin/env node
// Runs the bundled command line from V8's code cache. Compiling is half of a short command's time, and
// Node 20 has no compile cache of its own.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { homeIn } from "./core/home.ts";

/** The bundle's digest, which the build fills in. V8 itself checks only the source's length. */
declare const BUILD: string;

/** A cache holds the functions that have run. Saved again now and then, it comes to hold all that are used. */
const RESAVE_CHANCE = 1 / 50;

const bundle = join(__dirname, "program.cjs");
const folder = join(homeIn(process.env), "cache");
const command = /^[a-z]{1,12}$/.exec(process.argv[2] ?? "")?.[0] ?? "muster";
const cache = join(folder, `${BUILD}-${process.version}-${command}`);

/** The cache is code, so only the user's own is run. Without one, the program compiles as usual. */
function readCache(): Buffer | undefined {
  try {
    return statSync(cache).uid === process.geteuid?.() ? readFileSync(cache) : undefined;
  } catch {
    return undefined;
  }
}

function saveCache(script: Script): void {
  const draft = `${cache}.${process.pid}`;
  try {
    // The home is for the store to create.
    if (statSync(join(folder, "..")).uid !== process.geteuid?.()) return;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(folder)) if (!name.startsWith(BUILD)) rmSync(join(folder, name));
    writeFileSync(draft, script.createCachedData(), { mode: 0o600, flush: true });
    renameSync(draft, cache);
  } catch {
    // A full disk or a missing home costs only speed.
    if (existsSync(draft)) rmSync(draft);
  }
}

const cachedData = readCache();
const script = new Script(readFileSync(bundle, "latin1"), { filename: bundle, cachedData });
if (!cachedData || script.cachedDataRejected || Math.random() < RESAVE_CHANCE)
  process.on("exit", (code) => code === 0 && saveCache(script));
script.runInThisContext()(require, pathToFileURL(bundle).href);
