import { foldedSize } from "../context/handoff.ts";
import type { FoldOptions } from "../context/types.ts";
import type { Settings } from "../core/settings.ts";
import { factsOf } from "../ledger/prices.ts";
import { type Alternative, outlookOf } from "../ledger/thread-load.ts";
import type { Outlook } from "../ledger/types.ts";
import type { Session } from "./find.ts";
import type { Thread } from "./threads.ts";

export function foldOptionsFor(session: Session, model: string | null, settings: Settings): FoldOptions {
  return { profile: session.fold, ...factsOf(model, settings) };
}

/** What a fresh thread for the session would be given, worked out from running totals alone. */
export function alternativeFor(session: Session, model: string | null, settings: Settings): Alternative {
  const options = foldOptionsFor(session, model, settings);
  const size = { turns: session.turns, wordTokens: session.word_tokens, allTokens: session.history_tokens };
  return { folded: foldedSize(options, size), price: options.price };
}

export function outlookFor(session: Session, { load }: Thread, settings: Settings): Outlook | null {
  return load && outlookOf(load, alternativeFor(session, load.model, settings), Date.now());
}
