import { statSync } from "node:fs";
import { join } from "node:path";
import { Rollout } from "../../test/adoption/rollout.ts";
import { PROGRAM, PROJECT } from "../../test/support/paths.ts";
import type { World } from "../../test/support/scratch-world.ts";
import { type Bench, succeeded } from "../bench.ts";
import { zipfText } from "../words.ts";

const THREADS = 2000;
const THREAD_BYTES = 450_000;

export default async (bench: Bench) => {
  const world = await bench.world();
  const threads = THREADS * bench.options.scale;
  let bytes = 0;
  const text = zipfText(bench.options.seed);
  for (let number = 0; number < threads; number++) bytes += statSync(writeThread(world, number, text)).size;
  const size = `${threads.toLocaleString("en")} Codex threads (${Math.round(bytes / 1e6)} MB)`;
  await bench.overNode(
    world,
    { [`list ${size}`]: ["adopt"], "list them all, as JSON": ["adopt", "--json"] },
    { must: 15, goal: 8 },
  );

  const env = { MEMORY_REPORT: join(world.root, "peak") };
  const preload = ["--require", join(PROJECT, "bench/peak-memory.cjs")];
  const start = performance.now();
  await succeeded(world.spawn(process.execPath, [...preload, PROGRAM, "adopt", "--all"], { env }));
  const speed = bytes / 1000 / (performance.now() - start);
  bench.report({
    measure: "adopt them all",
    value: speed,
    unit: "MB/s",
    must: 25,
    goal: 80,
    higherIsBetter: true,
  });
  const peak = Number(world.read(env.MEMORY_REPORT)) / 1e6;
  bench.report({ measure: "peak memory meanwhile", value: peak, unit: "MB", must: 300 });
  await bench.overNode(world, { "adopt again, with nothing new": ["adopt", "--all"] }, { must: 10, goal: 6 });
};

/**
 * A rollout with the parts of a real one: instructions, the model's reasoning, and a second copy of each
 * message and of each command's output. About a third of its bytes are conversation.
 */
function writeThread(world: World, number: number, text: ReturnType<typeof zipfText>) {
  const rollout = new Rollout(number, number * 3600);
  const lines = (count: number) => Array.from({ length: count }, () => text.sentence(4, 14)).join("\n");
  const message = (role: string, text: string) =>
    rollout.line("response_item", { type: "message", role, content: [{ type: "text", text }] });
  const reasoning = () =>
    rollout.line("response_item", { type: "reasoning", encrypted_content: "gAAAAB".repeat(300) });

  let file = rollout.header(world.repo, { base_instructions: { text: "Follow the rules. ".repeat(800) } });
  file += message("developer", "Mind the sandbox. ".repeat(600));
  while (file.length < THREAD_BYTES - 25_000) {
    const [prompt, reply] = [lines(2), lines(8)];
    file += message("user", prompt) + rollout.prompt(prompt);
    for (let step = 0; step < 6; step++) {
      const output = lines(10 + 14 * step);
      file += reasoning() + rollout.command(`rg ${text.sentence(2, 6)}`, output);
      file += rollout.line("event_msg", { type: "exec_command_end", aggregated_output: output });
      file += rollout.request();
    }
    file += message("assistant", reply) + rollout.reply(reply);
  }
  return rollout.write(world, file);
}
