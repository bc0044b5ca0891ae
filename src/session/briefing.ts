import type { Services } from "../store/services.ts";
import { changesApi } from "./changes/api.ts";
import { driftText } from "./changes/events.ts";
import { showSession } from "./show.ts";
import type { Briefing } from "./types.ts";

const DRIFT_FILES = 20;
/** Undos ask nothing, so the last request may lie a few turns back. */
const TURNS_BACK = 10;

export async function briefingFor(services: Services, name: string): Promise<Briefing> {
  const drift = await changesApi(services).drift(name);
  const { turns, outlook, usage, costUsd, runs, unpricedRuns, incompleteRuns, waste } = await showSession(
    services,
    name,
    { count: TURNS_BACK },
  );
  const last = turns.findLast(({ origin }) => origin !== "undo") ?? null;
  return {
    last,
    undone: last !== null && turns.at(-1)?.changes?.undoes === last.turn,
    drift: {
      count: drift.length,
      files: drift.slice(0, DRIFT_FILES),
      notice: drift.length > 0 ? driftText(drift) : null,
    },
    spent: { usage, costUsd, runs, unpricedRuns, incompleteRuns, waste },
    outlook,
  };
}
