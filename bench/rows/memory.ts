import { openMuster } from "../../src/index.ts";
import { visibleScopes } from "../../src/memory/scopes.ts";
import { relevantMemories } from "../../src/memory/search.ts";
import { heldIn } from "../../src/session/memory/lanes.ts";
import { openServices } from "../../src/store/services.ts";
import { hasRecallData, recallAtFive } from "../../test/memory/recall-data.ts";
import type { World } from "../../test/support/scratch-world.ts";
import { type Bench, median, quantile, succeeded } from "../bench.ts";
import { largeWorld, memoryLines } from "../large-store.ts";
import { wordAt, zipfText } from "../words.ts";

async function recall(bench: Bench, world: World) {
  const services = await openServices({ env: world.env, cwd: world.repo });
  const held = await heldIn(services);
  const text = zipfText(`prompts ${bench.options.seed}`);
  const samples = [];
  for (let round = 0; round < 200; round++) {
    const prompt = text.sentence(6, 18);
    const start = performance.now();
    await relevantMemories(services, await visibleScopes(services.store.db, held), prompt, 5);
    samples.push(performance.now() - start);
  }
  await services.store.close();
  const detail = `p95 ${quantile(samples, 0.95).toFixed(1)} ms`;
  const measure = "Recall for a sentence, in process";
  bench.report({ measure, value: median(samples), unit: "ms", must: 15, goal: 5, detail });
}

async function importing(bench: Bench) {
  const world = await bench.world();
  const file = world.write("memories.jsonl", memoryLines(100_000, bench.options.seed));
  let homes = 0;
  const task = () =>
    succeeded(
      world.start(["memory", "import", file], { env: { MUSTER_HOME: world.dir(`home-${homes++}`) } }),
    );
  const { ms } = await bench.medians({ ms: task }, 1);
  bench.report({ measure: "Importing 100,000 memories", value: ms / 1000, unit: "s", must: 5 });
}

async function quality(bench: Bench) {
  if (!hasRecallData) return console.log("  Recall@5 is skipped: ../shared/data is not here.");
  for (const dated of [true, false]) {
    const { env, repo } = await bench.world();
    const muster = await openMuster({ env, cwd: repo });
    const { all, heldOut } = await recallAtFive(muster.memory, { dated });
    await muster.close();
    const measure = `Recall@5 on LongMemEval, ${dated ? "with" : "without"} dates`;
    const detail = `${(100 * heldOut).toFixed(1)} % on the half that ranking was not tuned on`;
    bench.report({ measure, value: 100 * all, unit: "%", must: 82, goal: 86, higherIsBetter: true, detail });
  }
}

export default async function memory(bench: Bench) {
  const world = await largeWorld(bench);
  const sentence = zipfText(`query ${bench.options.seed}`).sentence(10);
  const queries = { "a rare word": wordAt(20_000), "the commonest word": wordAt(0), "a sentence": sentence };
  const commands = Object.entries(queries).flatMap(([label, query]) => [
    [`search, ${label}`, ["search", query]],
    [`memory search, ${label}`, ["memory", "search", query]],
  ]);
  await bench.overNode(world, Object.fromEntries(commands), { must: 5, goal: 3.5 });
  await recall(bench, world);
  await importing(bench);
  await quality(bench);
}
