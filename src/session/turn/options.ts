import { MusterError } from "../../core/errors.ts";
import { ACCESS_LEVELS } from "../../core/events.ts";
import { CONTEXT_MODES, checkChoice, checkLabel, FOLD_PROFILES } from "../../core/options.ts";
import type { Runtimes } from "../../runtimes/registry.ts";
import { modelsOf, type Session } from "../find.ts";
import type { TurnOptions } from "../types.ts";

/** Codex takes no more than 2^20 characters, and a session must be able to move there. */
const MAX_PROMPT_LENGTH = 1_000_000;
/** The longest that a timer can wait. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

const invalid = (message: string, hint?: string) => new MusterError("invalid", message, hint);

/** Refuses bad input before anything is stored. */
export function checkTurn(prompt: string, options: TurnOptions, runtimes: Runtimes): void {
  if (prompt.trim() === "") throw invalid("The prompt is empty.");
  if (prompt.length > MAX_PROMPT_LENGTH)
    throw invalid("The prompt is longer than 1,000,000 characters.", "Put the text in a file and name that.");
  checkOptions(options, runtimes);
}

export function checkOptions(options: TurnOptions, runtimes: Runtimes): void {
  const { runtime, fallbacks = [], model, budgetUsd, timeoutMs } = options;
  for (const name of runtime === undefined ? fallbacks : [runtime, ...fallbacks]) runtimes.get(name);
  if (model !== undefined) checkLabel("model's name", model);
  checkChoice("access level", options.access, ACCESS_LEVELS);
  checkChoice("context mode", options.context, CONTEXT_MODES);
  checkChoice("fold profile", options.fold, FOLD_PROFILES);
  if (typeof budgetUsd === "number" && !(budgetUsd > 0 && Number.isFinite(budgetUsd)))
    throw invalid("The budget must be a number of dollars above 0.");
  if (timeoutMs !== undefined && !(timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS))
    throw invalid("The time-out must be above 0 and under 24 days.");
}

/** The session's settings once these options are remembered. */
export function rememberedSettings(session: Session, options: TurnOptions) {
  const { runtime = session.runtime, model, access = session.access, fold = session.fold, context } = options;
  return {
    runtime,
    access,
    fold,
    models: model === undefined ? session.models : JSON.stringify({ ...modelsOf(session), [runtime]: model }),
    context: context === undefined || context === "fresh" ? session.context : context,
    budget_usd: options.budgetUsd === undefined ? session.budget_usd : options.budgetUsd,
  };
}
