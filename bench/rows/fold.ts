import { handoff } from "../../src/context/handoff.ts";
import { type Bench, succeeded } from "../bench.ts";
import { LONG_SESSION, largeWorld } from "../large-store.ts";
import { ownCpuMs } from "../own-cpu.ts";
import { zipfText } from "../words.ts";

const OPTIONS = { profile: "balanced", price: null, window: null } as const;

/** About `messages` messages, in turns of nine steps that read, edit and run by turns. */
function history(messages: number, seed: number) {
  const text = zipfText(seed);
  const code = (lines: number) =>
    Array.from({ length: lines }, () => text.sentence(2, 8).replace(" ", "_")).join("\n");
  const step = (index: number) => {
    const path = `src/file_${text.between(1, 300)}.ts`;
    const [name, input, output] = [
      () => ["read", { path }, code(80)],
      () => ["edit", { path, oldText: code(4), newText: code(6) }, "Edited."],
      () => ["bash", { command: text.sentence(2, 6) }, code(30)],
    ][index % 3]();
    return [
      { type: "tool.call", id: `call${text.between(1, 1e9)}`, name, input },
      { type: "tool.result", output, isError: false },
    ].map((event, _, [call]) => ({ ...event, id: call.id }));
  };
  const turn = () => [
    { type: "prompt", text: text.sentence(4, 40) },
    ...Array.from({ length: 9 }, (_, index) => step(index)).flat(),
    { type: "reply", text: text.sentence(10, 120) },
  ];
  const events = Array.from({ length: messages / 20 }, turn).flat();
  return events.map((event, index) => ({ ...event, seq: index + 1, turn: 1, at: 0 }));
}

export default async function fold(bench: Bench) {
  const { scale, seed } = bench.options;
  const messages = 20_000 * scale;
  const [small, large] = [history(messages / 4, seed), history(messages, seed)];
  const { quarter, whole } = await bench.medians({
    quarter: () => handoff(small, OPTIONS),
    whole: () => handoff(large, OPTIONS),
  });
  const measure = `Folding ${messages.toLocaleString("en")} messages`;
  bench.report({ measure, value: whole, unit: "ms", must: 100 * scale });
  bench.ratio(`${measure}, over a quarter of them`, whole, quarter, { must: 4.5 });

  const world = await largeWorld(bench);
  const native = ["--runtime", "native", "--model", "responses/gpt-5.5"];
  await succeeded(world.start(["chat", "--session", "short", ...native, "Start"]));
  await succeeded(world.start(["chat", "--continue", LONG_SESSION, "--cwd", world.repo, ...native, "Start"]));
  const turn = (session: string) => () => ownCpuMs(world, ["chat", "--continue", session, "Go on"]);
  const { long, short } = await bench.medians({ long: turn(LONG_SESSION), short: turn("short") });
  bench.ratio("CPU of a native turn in the longest session, over a short one", long, short);
}
