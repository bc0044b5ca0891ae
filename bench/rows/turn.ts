import { bareThread, confining } from "../bare.ts";
import { type Bench, succeeded } from "../bench.ts";
import { sourceFiles } from "../words.ts";

export default async function turn(bench: Bench) {
  const { scale, seed } = bench.options;
  const files = 1000 * scale;
  const world = await bench.world({ files: sourceFiles(files, seed) });
  await succeeded(world.start(["memory", "add", "A release is tagged from the main branch"]));

  for (const [runtime, startBare] of Object.entries(bareThread)) {
    const chat = (...args: string[]) => succeeded(world.start(["chat", ...args, "Go on with the release"]));
    await chat("--session", runtime, "--runtime", runtime);
    const options = confining(world)[runtime];
    const { muster, bare, confined } = await bench.medians({
      muster: () => chat("--continue", runtime),
      bare: await startBare(world),
      ...(options && { confined: await startBare(world, options) }),
    });
    const measure = `A continued turn among ${files.toLocaleString("en")} files, over bare ${runtime}`;
    bench.ratio(measure, muster, bare, { must: 1.6, goal: 1.25 });
    if (options)
      bench.ratio(`The same, over bare ${runtime} confined as Muster confines it`, muster, confined);
  }
}
