import type { Failure } from "../../core/events.ts";
import { modelsOf, type Session } from "../find.ts";
import { liveThreads, updateThread } from "../threads.ts";
import type { Turn } from "./state.ts";

/**
 * Forgets a newly chosen runtime that cannot start, or model that was refused, since it would fail every later
 * turn too. Any other failure says nothing against the choice, which stands. `before` is the session without it.
 */
export async function takeBackBadChoice(turn: Turn, before: Session, failure: Failure): Promise<void> {
  const { runtime } = turn.session;
  const model = modelsOf(turn.session)[runtime];
  if (turn.events.some(({ type }) => type === "reply" || type === "tool.call")) return;
  const badModel = model !== undefined && model !== modelsOf(before)[runtime] && blames(failure, model);
  const badRuntime = runtime !== before.runtime && (badModel || failure.kind === "unavailable");
  if (!badModel && !badRuntime) return;

  const models = badModel ? await earlierModels(turn, before) : turn.session.models;
  await turn.log.update({ runtime: before.runtime, models });
  const kept = modelsOf(turn.session)[before.runtime] ?? "its default model";
  await turn.notify(`That choice is not remembered: the session stays on ${before.runtime} with ${kept}.`);
}

/** Providers have no common code for an unknown model, but they all name it. */
function blames({ kind, message }: Failure, model: string): boolean {
  const name = model.slice(model.lastIndexOf("/") + 1);
  return (kind === "other" || kind === "unavailable") && /model/i.test(message) && message.includes(name);
}

/** A thread that is resumed with no model keeps its last one, so it has to be steered off the bad one too. */
async function earlierModels({ services, session, thread: state }: Turn, before: Session): Promise<string> {
  const thread = (await liveThreads(services, session)).find(({ native_id }) => native_id === state?.id);
  if (thread && state?.state !== "resumed") await updateThread(services.store.db, thread, { seen: [] });
  return JSON.stringify({ [session.runtime]: thread?.load?.model, ...modelsOf(before) });
}
