import type { Bench } from "../bench.ts";

export default async function start(bench: Bench) {
  const commands = { "--version": ["--version"], "--help": ["--help"] };
  await bench.overNode(await bench.world(), commands, { must: 2, goal: 1.5 });
}
