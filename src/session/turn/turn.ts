import { setTimeout as sleep } from "node:timers/promises";
import type { Failure, TurnEnded } from "../../core/events.ts";
import type { Runtime } from "../../runtimes/contract.ts";
import { takeOutsideTurns } from "../adoption/catch-up.ts";
import { closeKilledTurn } from "../recover.ts";
import type { TurnResult } from "../types.ts";
import { Attempt, type Outcome } from "./attempt.ts";
import { Budget } from "./budget.ts";
import { rememberedSettings } from "./options.ts";
import { endingOf, resultOf } from "./result.ts";
import type { Turn } from "./state.ts";
import { takeBackBadChoice } from "./take-back.ts";
import { chooseThread } from "./thread-choice.ts";

/** How long the runtime of a killed writer is given to let go of its thread. */
const LET_GO_MS = 5000;

/** One turn, from the prompt to its closing event. The caller holds the session's lock. */
export async function runTurn(turn: Turn): Promise<TurnResult> {
  const { log, options, connections } = turn;
  const settings = rememberedSettings(turn.session, options);
  const runtime = connections.runtimes.get(settings.runtime);
  const afterKill = turn.session.open_turn === 1;
  await takeOutsideTurns(turn);
  await closeKilledTurn(log);
  const budget = await Budget.open(turn, settings.budget_usd);
  const before = turn.session;
  await log.update(settings);
  await turn.start(runtime.name);

  const timer = startTimeout(turn);
  try {
    let outcome = await runOn(turn, runtime, budget, afterKill ? Date.now() + LET_GO_MS : 0);
    if (outcome.status === "failed") await takeBackBadChoice(turn, before, outcome.failure);
    if (failureOf(outcome)?.kind === "limit") outcome = await fallBack(turn, outcome, budget);
    const ended: TurnEnded = endingOf(turn, outcome);
    const [receipt] = await Promise.all([turn.files.end(turn, ended), turn.isLast && connections.close()]);
    return await resultOf(turn, ended, receipt);
  } finally {
    clearTimeout(timer);
  }
}

/** Tries each fallback in order, for as long as the last runtime was at its limit, missing or signed out. */
async function fallBack(turn: Turn, limited: Outcome, budget: Budget): Promise<Outcome> {
  let outcome = limited;
  for (const name of new Set(turn.options.fallbacks)) {
    const failure = failureOf(outcome);
    if (!failure || !["limit", "auth", "unavailable"].includes(failure.kind) || turn.signal.aborted) break;
    if (name === limited.runtime) continue;
    const why = failure.kind === "limit" ? `${outcome.runtime} has hit a usage limit.` : failure.message;
    await turn.notify(`${why} Going on with ${name}.`);
    outcome = await runOn(turn, turn.connections.runtimes.get(name), budget, 0);
  }
  return outcome;
}

/** Runs the turn on one runtime, and once more on a fresh thread if the stored one turns out to be gone. */
async function runOn(turn: Turn, runtime: Runtime, budget: Budget, patientUntil: number): Promise<Outcome> {
  await noteWorkSoFar(turn);
  turn.thread = null;
  const choice = await chooseThread(turn, runtime);
  let outcome = await new Attempt(turn, runtime, choice, budget).run();
  while (failureOf(outcome)?.kind === "busy" && Date.now() < patientUntil && !turn.signal.aborted) {
    await sleep(100);
    outcome = await new Attempt(turn, runtime, choice, budget).run();
  }
  const failure = failureOf(outcome);
  if (failure?.kind !== "gone" || !choice.thread || turn.signal.aborted) return outcome;
  await noteWorkSoFar(turn);
  return new Attempt(turn, runtime, { reason: `the earlier one is gone (${failure.message})` }, budget).run();
}

/** Tells the thread that takes over a turn half-way that the last steps belong to the live request. */
async function noteWorkSoFar(turn: Turn): Promise<void> {
  const last = turn.events.findLast(
    ({ type }) => type === "note" || type === "reply" || type === "tool.call",
  );
  if (!last || last.type === "note") return;
  const text =
    "The steps just above were taken for the current request before it was cut off. Go on from there.";
  await turn.record({ type: "note", text });
}

function startTimeout(turn: Turn): NodeJS.Timeout | undefined {
  const { timeoutMs } = turn.options;
  if (timeoutMs === undefined) return undefined;
  const message = `The turn was stopped after ${timeoutMs / 1000} s.`;
  return setTimeout(() => turn.stop({ kind: "timeout", message }), timeoutMs);
}

const failureOf = (outcome: Outcome): Failure | undefined =>
  outcome.status === "failed" ? outcome.failure : undefined;
