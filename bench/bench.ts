import type { Running } from "../test/support/processes.ts";
import { World, type WorldOptions } from "../test/support/scratch-world.ts";

export interface Options {
  rounds: number;
  /** Multiplies the size of generated inputs. */
  scale: number;
  seed: number;
}

export interface Row {
  measure: string;
  value: number;
  /** By default `x`, for a ratio. */
  unit?: string;
  must?: number;
  goal?: number;
  /** The targets are floors, as for throughput. */
  higherIsBetter?: boolean;
  /** The figures behind the value. */
  detail?: string;
}

export const quantile = (samples: number[], share: number) =>
  samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))];

export const median = (samples: number[]) => quantile(samples, 0.5);

const figure = (value: number) => Number(value.toPrecision(3)).toLocaleString("en");

/** Waits for a process, and refuses to time one that failed. */
export async function succeeded(running: Running) {
  const { code, child, stderr } = await running.done;
  if (code !== 0) throw new Error(`${child.spawnargs.join(" ")} exited with ${code}: ${stderr}`);
  return running;
}

/** What each file in `rows/` is given. */
export class Bench {
  readonly #worlds: World[] = [];
  #met = true;

  constructor(readonly options: Options) {}

  /** Runs a group of rows, and tells whether each met its Must. */
  async run(rows: (bench: Bench) => Promise<void>) {
    try {
      await rows(this);
    } finally {
      for (const world of this.#worlds) await world.close();
    }
    return this.#met;
  }

  /** A world that is removed when the group ends. */
  async world(options?: WorldOptions) {
    const world = await World.create(options);
    this.#worlds.push(world);
    return world;
  }

  /**
   * The median milliseconds of each task. They take turns, in a rotating order and after a round of warming
   * up, so that the machine's moods fall on all alike. A task that returns a number has timed itself.
   */
  async medians<Name extends string>(tasks: Record<Name, () => unknown>, rounds = this.options.rounds) {
    const entries = Object.entries<() => unknown>(tasks).map(([name, task]) => ({ name, task, samples: [] }));
    for (let round = 0; round <= rounds; round++)
      for (const index of entries.keys()) {
        const { task, samples } = entries[(index + round) % entries.length];
        const start = performance.now();
        const result = await task();
        if (round > 0) samples.push(typeof result === "number" ? result : performance.now() - start);
      }
    return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)])) as Record<
      Name,
      number
    >;
  }

  /** Reports each command of the built program, by its label, over `node -e 0`. */
  async overNode(world: World, commands: Record<string, string[]>, targets: Pick<Row, "must" | "goal">) {
    const tasks = Object.entries(commands).map(([label, args]) => [
      label,
      () => succeeded(world.start(args)),
    ]);
    const node = () => succeeded(world.spawn(process.execPath, ["-e", "0"]));
    const times = await this.medians({ ...Object.fromEntries(tasks), node });
    for (const label of Object.keys(commands))
      this.ratio(`${label}, over node -e 0`, times[label], times.node, targets);
  }

  ratio(measure: string, ms: number, baselineMs: number, targets: Pick<Row, "must" | "goal"> = {}) {
    const detail = `${figure(ms)} ms / ${figure(baselineMs)} ms`;
    this.report({ measure, value: ms / baselineMs, detail, ...targets });
  }

  report({ measure, value, unit = "x", must, goal, higherIsBetter, detail = "" }: Row) {
    const show = (amount: number) => `${figure(amount)}${unit === "x" ? "" : " "}${unit}`;
    const meets = (target: number) => (higherIsBetter ? value >= target : value <= target);
    const verdict = (name: string, target?: number) =>
      (target === undefined ? "" : `${name} ${show(target)} ${meets(target) ? "met" : "MISSED"}`).padEnd(21);
    if (must !== undefined && !meets(must)) this.#met = false;
    const cells = [
      measure.padEnd(62),
      show(value).padStart(10),
      verdict("Must", must),
      verdict("Goal", goal),
    ];
    console.log(`  ${[...cells, detail].join("  ")}`.trimEnd());
  }
}
