import { type Bench, succeeded } from "../bench.ts";
import { LONG_SESSION, largeWorld, ORDINARY_SESSION } from "../large-store.ts";
import { ownCpuMs } from "../own-cpu.ts";

export default async function store(bench: Bench) {
  const world = await largeWorld(bench);
  await bench.overNode(
    world,
    {
      sessions: ["sessions"],
      "sessions show": ["sessions", "show", ORDINARY_SESSION],
      "sessions show, the longest": ["sessions", "show", LONG_SESSION],
      tokens: ["tokens"],
      "tokens --by day": ["tokens", "--by", "day"],
    },
    { must: 5, goal: 3.5 },
  );

  await succeeded(world.start(["chat", "--session", "short", "--runtime", "codex", "Start"]));
  await succeeded(world.start(["chat", "--continue", LONG_SESSION, "--cwd", world.repo, "Start"]));
  const turn = (session: string) => () => ownCpuMs(world, ["chat", "--continue", session, "Go on"]);
  const { long, short } = await bench.medians({ long: turn(LONG_SESSION), short: turn("short") });
  bench.ratio("Own CPU to continue the longest session, over a short one", long, short, {
    must: 1.15,
    goal: 1.05,
  });
}
