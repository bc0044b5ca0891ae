import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { priced } from "../src/ledger/prices.ts";
import { placeOf } from "../src/session/checkout.ts";
import { createSession } from "../src/session/create.ts";
import { type NewEvent, SessionLog } from "../src/session/log.ts";
import { memoryApi } from "../src/session/memory/api.ts";
import { openServices, type Services } from "../src/store/services.ts";
import { PROJECT } from "../test/support/paths.ts";
import type { World } from "../test/support/scratch-world.ts";
import type { Bench, Options } from "./bench.ts";
import { zipfText } from "./words.ts";

/** The session with a tenth of all messages, and an ordinary one. */
export const LONG_SESSION = "session-0";
export const ORDINARY_SESSION = "session-1";

const YEAR_MS = 365 * 86_400_000;
const TURNS_A_COMMIT = 500;
const MODELS = [
  ["codex", "gpt-5.5"],
  ["claude", "claude-opus-5-6"],
  ["native", "local/unpriced"],
];

type Text = ReturnType<typeof zipfText>;

export function turnAt(at: number, text: Text, { settings }: Services): NewEvent[] {
  const [runtime, model] = MODELS[text.between(0, MODELS.length - 1)];
  const [input, cacheRead, output] = [2000, 60_000, 800].map((most) => text.between(1, most));
  const usage = { input, cacheRead, cacheWrite: 0, output, reasoning: 0 };
  const events: NewEvent[] = [
    { type: "turn.started", runtime },
    { type: "prompt", text: text.sentence(4, 40) },
    { type: "reply", text: text.sentence(10, 120) },
    priced({ type: "usage", model, usage }, runtime, settings),
    { type: "turn.ended", status: "completed", runtime, model },
  ];
  return events.map((event) => ({ ...event, at }));
}

/** For each unit of scale: 1,000 sessions and 100,000 turns, each a prompt, a reply and a run. */
async function addSessions(services: Services, { scale, seed }: Options) {
  const text = zipfText(seed);
  const fields = { ...placeOf(services.cwd, "."), runtime: "codex" };
  const sessions = 1000 * scale;
  const turnsBefore = (index: number) => Math.round(90_000 * scale * (index / (sessions - 1)));
  for (let index = 0; index < sessions; index++) {
    let at = Date.now() - text.between(YEAR_MS / 100, YEAR_MS);
    const times = { created_at: at, last_used_at: at };
    const session = await createSession(services.store.db, services, `session-${index}`, {
      ...fields,
      ...times,
    });
    const log = new SessionLog(services, session);
    const turns = index === 0 ? 10_000 * scale : turnsBefore(index) - turnsBefore(index - 1);
    for (let left = turns; left > 0; left -= TURNS_A_COMMIT) {
      const batch = Array.from({ length: Math.min(left, TURNS_A_COMMIT) }, () => {
        at += 3000;
        return turnAt(at, text, services);
      });
      await log.append(batch.flat());
    }
  }
}

/** A file for `memory import`. */
export function memoryLines(count: number, seed: number): string {
  const text = zipfText(`memories ${seed}`);
  return Array.from({ length: count }, () => JSON.stringify({ text: text.sentence(8, 40) })).join("\n");
}

/** For each unit of scale: 100,000 memories of the caller's, in this workspace. */
async function addMemories(services: Services, { scale, seed }: Options) {
  await memoryApi(services).import(memoryLines(100_000 * scale, seed));
}

/** Changes with the options, and with any code that decides what the store holds. */
function cacheKey({ scale, seed }: Options) {
  const hash = createHash("sha256");
  const inFolder = (folder: string) => readdirSync(join(PROJECT, folder)).map((name) => join(folder, name));
  const code = [
    "bench/large-store.ts",
    "bench/words.ts",
    ...["src/store/migrations", "src/store/text"].flatMap(inFolder),
  ];
  for (const file of code) hash.update(readFileSync(join(PROJECT, file)));
  return `${scale}-${seed}-${hash.digest("hex").slice(0, 12)}`;
}

async function generate(world: World, home: string, options: Options) {
  console.log("  Generating the large store, which later runs will reuse…");
  const partial = `${home}.partial`;
  rmSync(partial, { recursive: true, force: true });
  const services = await openServices({ home: partial, cwd: world.repo, env: world.env });
  await addSessions(services, options);
  await addMemories(services, options);
  await services.store.close();
  renameSync(partial, home);
}

/**
 * A world with its own copy of the large store, which was written as Muster itself writes. Its sessions
 * began in another clone of the world's repository, so the first turn of each needs `--cwd`.
 */
export async function largeWorld(bench: Bench) {
  const world = await bench.world();
  world.git("remote", "add", "origin", "https://example.com/large.git");
  const home = join(PROJECT, ".cache/stores", cacheKey(bench.options));
  if (!existsSync(home)) await generate(world, home, bench.options);
  cpSync(home, world.musterHome, { recursive: true });
  return world;
}
