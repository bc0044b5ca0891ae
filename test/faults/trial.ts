import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect } from "vitest";
import { type Muster, openMuster } from "../../src/index.ts";
import type { Running } from "../support/processes.ts";
import { timesIn } from "../support/record.ts";
import type { World } from "../support/scratch-world.ts";
import { type Move, run, say, until, write } from "../support/world.ts";
import type { Random } from "./random.ts";

const TAG = /\[prompt \d+\]/g;
const STACK_FRAME = /^\s+at .+:\d+:\d+\)?$/m;
const EXIT_CODES = [null, 0, 1, 2, 3, 4, 5, 6, 130];
/** Printed, and by design not stored. A notice between turns has no turn to be stored in. */
const PASSING = ["text.delta", "text.reset", "file.changed"];

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

interface Plan {
  earlier: string[];
  moves: Move[];
}

interface TurnSetup {
  runtime?: string;
  moves?: Move[];
  start?: (args: string[]) => Running;
}

/** One world under faults, with all that Muster has reported as saved in it. */
export class Trial {
  /** What has been done here, for the message of a failure. */
  readonly story: string[] = [];
  /** The prompts that each session is known to have saved. */
  readonly prompts = new Map<string, string[]>();
  readonly memories: string[] = [];
  readonly #plans = new Map<string, Plan>();
  readonly #turns: { session: string; running: Running }[] = [];
  #tags = 0;

  constructor(
    readonly world: World,
    readonly random: Random,
  ) {
    world.model.otherwise((request) => this.#planOf(request)?.moves.shift() ?? say("All ", "done."));
  }

  tag() {
    return `[prompt ${++this.#tags}]`;
  }

  saved(session: string, ...prompts: string[]) {
    this.prompts.set(session, [...(this.prompts.get(session) ?? []), ...prompts]);
  }

  /** Starts a turn, by default in the session that is named after its runtime. */
  turn(session: string, { runtime = session, moves = this.#someWork(), start }: TurnSetup = {}) {
    const prompt = this.tag();
    this.#plans.set(prompt, { earlier: this.prompts.get(session) ?? [], moves });
    const api = this.random.pick(["responses/gpt-5.5", "messages/m", "chat/m"]);
    const model = runtime === "native" ? ["--model", api] : [];
    const pick = this.prompts.has(session) ? "--continue" : "--session";
    const args = ["chat", "--json", pick, session, "--runtime", runtime, ...model, prompt];
    const running = start ? start(args) : this.world.start(args);
    this.#turns.push({ session, running });
    return running;
  }

  /** Waits for a command, which may fail but must not crash. */
  async outcomeOf(running: Running) {
    const { code, stderr } = await running.done;
    this.story.push(`  ${running.child.spawnargs.slice(-5).join(" ")}: exit ${code} ${stderr.trim()}`);
    expect(stderr).not.toMatch(STACK_FRAME);
    expect(EXIT_CODES).toContain(code);
    return running;
  }

  async succeeds(running: Running) {
    expect((await this.outcomeOf(running)).code, running.stderr).toBe(0);
    return running;
  }

  async inLibrary<Result>(work: (muster: Muster) => Promise<Result>, env = {}) {
    const muster = await openMuster({ env: { ...this.world.env, ...env }, cwd: this.world.repo });
    try {
      return await work(muster);
    } finally {
      await muster.close();
      // SQLite lets go of the store only once its statements are collected. Held here, it would never be recovered.
      collectGarbage();
      await setImmediate();
    }
  }

  /** The checks that follow every fault. */
  async check() {
    for (const { running } of this.#turns) await this.outcomeOf(running);
    await until(() => this.world.processes().length === 0, 20_000).catch(() => {});
    expect(this.world.processes()).toEqual([]);
    for (const { session, running } of this.#turns.splice(0))
      await this.#checkRecord(session, running.events);
    for (const request of this.world.model.requests.splice(0)) {
      const tags = request.text.match(TAG) ?? [];
      expect(tags, "no prompt reaches the model twice").toEqual([...new Set(tags)]);
      const lost = this.#planOf(request)?.earlier.filter((prompt) => timesIn(request.text, prompt) === 0);
      expect(lost ?? [], `prompts that did not reach the model with ${tags.at(-1)}`).toEqual([]);
    }
  }

  /** Every session goes on, every prompt and memory is still there, and the store is sound. */
  async finish() {
    for (const session of this.prompts.keys()) {
      const runtime = ["adopted", "undone"].includes(session) ? "native" : session;
      await this.succeeds(this.turn(session, { runtime, moves: [] }));
      await this.check();
    }
    await this.inLibrary(async ({ memory, sessions }) => {
      const kept = (await memory.list({ limit: 1000 })).map(({ text }) => text);
      expect(kept).toEqual(expect.arrayContaining(this.memories));
      for (const [session, prompts] of this.prompts) {
        const { turns } = await sessions.show(session, { count: 10_000 });
        const recorded = turns.map(({ prompt }) => prompt).filter((prompt) => prompts.includes(prompt));
        expect(recorded.sort()).toEqual(prompts.toSorted());
      }
    });
    const verified = await this.outcomeOf(this.world.start(["verify", "--json"]));
    expect(verified.json).toMatchObject({ ok: true, faults: [] });
  }

  async #checkRecord(session: string, printed) {
    const started = printed.findIndex(({ type }) => type === "turn.started");
    if (started < 0) return;
    const range = { last: printed[started].turn, count: 1 };
    const record = await this.inLibrary(({ sessions }) => sessions.events(session, range));
    this.saved(session, record.find((event) => event.type === "prompt").text);
    for (const event of printed.slice(started + 1).filter(({ type }) => !PASSING.includes(type))) {
      const { type, status, receipt } = event;
      const stored = { "turn.ended": { type, status }, changes: { type, receipt } }[type] ?? event;
      expect(record).toContainEqual(expect.objectContaining(stored));
    }
  }

  #planOf(request) {
    return this.#plans.get(request.text.match(TAG)?.at(-1));
  }

  #someWork(): Move[] {
    const file = `${this.world.repo}/file-${this.#tags}.txt`;
    const steps = [
      [],
      [write(file, "text\n")],
      [write(file, "text\n")],
      [run(`sleep 600 >&- 2>&- & date >${file}`)],
    ];
    return this.random.pick(steps);
  }
}
