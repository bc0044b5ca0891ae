import { join } from "node:path";
import { PROGRAM, PROJECT } from "../test/support/paths.ts";
import type { World } from "../test/support/scratch-world.ts";
import { succeeded } from "./bench.ts";

/** The CPU time of Muster's own process, without the runtimes that it starts. */
export async function ownCpuMs(world: World, args: string[]) {
  const env = { CPU_REPORT: join(world.root, "cpu") };
  const preload = ["--require", join(PROJECT, "bench/own-cpu.cjs")];
  await succeeded(world.spawn(process.execPath, [...preload, PROGRAM, ...args], { env }));
  return Number(world.read(env.CPU_REPORT));
}
