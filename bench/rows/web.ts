import { serve } from "../../test/web/browser.ts";
import { record, times, turn } from "../../test/web/record.ts";
import type { Bench } from "../bench.ts";
import { LONG_SESSION, largeWorld } from "../large-store.ts";
import { wordAt, zipfText } from "../words.ts";

/** The large store's turns call no tool. This one has a hundred steps, with 5 kB of output each. */
function busyTurn() {
  const steps = times(100, (step) => [
    { type: "tool.call", id: `call-${step}`, name: "bash", input: { command: `cat file-${step}` } },
    { type: "tool.result", id: `call-${step}`, output: "some text\n".repeat(500), isError: false },
  ]);
  return turn("Read everything").toSpliced(2, 0, ...steps.flat());
}

export default async function web(bench: Bench) {
  const world = await largeWorld(bench);
  await record(world, { busy: times(60, busyTurn) });
  const { url } = await serve(world);
  const { scale, seed } = bench.options;
  const sentence = zipfText(`query ${seed}`).sentence(10);
  const views = {
    sessions: "",
    "sessions, the last page": `?page=${20 * scale}`,
    "search, a rare word": `?q=${wordAt(20_000)}`,
    "search, the commonest word": `?q=${wordAt(0)}`,
    "search, a sentence": `?q=${sentence}`,
    "the longest transcript, its end": `session?session=${LONG_SESSION}`,
    "the longest transcript, its middle": `session?session=${LONG_SESSION}&turn=${5000 * scale}`,
    "the longest transcript, one poll": `pulse?session=${LONG_SESSION}`,
    "ten turns of a hundred steps": "session?session=busy",
    "one of those steps": "step?session=busy&turn=1&seq=3",
    "cost, 30 days": "cost",
    "cost, a year": "cost?days=365",
    memories: "memories",
    "memories, page 100": "memories?page=100",
    "memory search, a sentence": `memories?q=${sentence}`,
  };
  const fetching = (path: string) => async () => {
    const response = await fetch(url + path);
    if (!response.ok) throw new Error(`/${path} answered ${response.status}`);
    await response.text();
  };
  const tasks = Object.entries(views).map(([label, path]) => [label, fetching(path)]);
  for (const [label, value] of Object.entries(await bench.medians(Object.fromEntries(tasks))))
    bench.report({ measure: `Serving ${label}`, value, unit: "ms", goal: 100 });
}
