import { scoreAll } from "../context/benchmark/run.ts";
import { scenarios } from "../context/benchmark/scenarios.ts";
import type { Benchmark, BenchmarkOptions, Transcript } from "../context/benchmark/types.ts";
import { BlockList } from "../context/block-list.ts";
import { MusterError } from "../core/errors.ts";
import { openServices, type Services } from "../store/services.ts";
import { ownSessions } from "./find.ts";
import { readEvents } from "./read.ts";
import { HISTORY_TYPES } from "./turn/history.ts";

/** Scoring the baselines takes time in the square of a session's length, so only this much of one counts. */
const FIRST_EVENTS = 4000;

export async function benchmark(
  options: BenchmarkOptions & Parameters<typeof openServices>[0],
): Promise<Benchmark> {
  const { transcripts, sessions, cache = true } = options;
  if (transcripts !== undefined) {
    const { readTranscripts } = await import("./transcript-files.ts");
    return scoreAll(await readTranscripts(transcripts), { cache, countsAnswer: false });
  }
  if (!sessions) return scoreAll(scenarios(), { cache, countsAnswer: true });
  const services = await openServices(options);
  try {
    const scores = await scoreAll(ownTranscripts(services), { cache, countsAnswer: false });
    if (scores.calls > 0) return scores;
    throw new MusterError("not-found", "You have no session to score.", "Start one with `muster chat`.");
  } finally {
    await services.store.close();
  }
}

async function* ownTranscripts(services: Services): AsyncGenerator<Transcript> {
  for (const { id } of await ownSessions(services).select("id").orderBy("id").execute()) {
    const events = await readEvents(services.store.db, id, { to: FIRST_EVENTS, types: HISTORY_TYPES });
    const times = new Map(events.map(({ seq, at }) => [seq, at]));
    const list = new BlockList();
    for (const event of events) list.add(event);
    yield list
      .close()
      .flatMap(({ messages, first }) =>
        messages.map((message) => ({ ...message, at: times.get(first) ?? 0 })),
      );
  }
}
