import { formatTokens, formatUsd } from "../../core/format.ts";
import type { Outlook } from "../../ledger/types.ts";
import type { Runtime } from "../../runtimes/contract.ts";
import { Recall } from "../memory/recall.ts";
import { readEvents } from "../read.ts";
import { outlookFor } from "../thread-cost.ts";
import { hasHadThread, liveThreads, type Thread } from "../threads.ts";
import type { Turn } from "./state.ts";

/** A cold thread smaller than this costs too little to mention. */
const LARGE_THREAD = 30_000;

/** The thread to resume. Without one a new thread starts, and `reason` says why if it replaces another. */
export interface ThreadChoice {
  thread?: Thread;
  reason?: string;
}

export async function chooseThread(turn: Turn, runtime: Runtime): Promise<ThreadChoice> {
  const { services, session, options } = turn;
  if (!runtime.can.thread) return {};
  const thread = (await liveThreads(services, session)).find((live) => live.runtime === runtime.name);
  // A thread that never took a prompt holds nothing, and its runtime may not even have saved it.
  if (!thread || thread.seen.length === 0) {
    const replaces = await hasHadThread(services.store.db, session, runtime.name);
    return replaces ? { reason: "the earlier one was lost, or is not on this machine" } : {};
  }
  if (await isInDoubt(turn, thread))
    return { reason: "a turn was killed just as it reached the earlier one" };
  const withdrawn = await (await Recall.open(turn, runtime)).withdrawal();
  if (withdrawn) return { reason: withdrawn };
  if (options.context === "fresh") return { reason: "a fresh thread was asked for" };

  const outlook = outlookFor(session, thread, services.settings);
  if (outlook?.freshPays && session.context === "auto")
    return {
      reason: `a fresh thread is cheaper than resending ${formatTokens(outlook.contextTokens)} tokens`,
    };
  if (outlook?.cold && outlook.contextTokens >= LARGE_THREAD) await turn.notify(coldCacheNotice(outlook));
  return { thread };
}

/** Killed between sending a prompt and noting that it was taken, Muster cannot know whether to send it again. */
async function isInDoubt({ services, session }: Turn, thread: Thread): Promise<boolean> {
  const from = (thread.seen.at(-1)?.[1] ?? 0) + 1;
  const events = await readEvents(services.store.db, session.id, {
    from,
    types: ["turn.started", "turn.ended"],
  });
  return events.some((event, index) => {
    const next = events[index + 1];
    const wasSent = event.type === "turn.started" && !event.origin && event.runtime === thread.runtime;
    return wasSent && next?.type === "turn.ended" && next.error?.kind === "killed";
  });
}

function coldCacheNotice({ contextTokens, resumeUsd, freshTokens, freshUsd, freshPays }: Outlook): string {
  const about = (tokens: number, usd: number | null) =>
    `about ${formatTokens(tokens)} tokens${usd === null ? "" : ` (${formatUsd(usd)})`}`;
  const cost = `This thread's cache has likely expired, so resuming it resends ${about(contextTokens, resumeUsd)}.`;
  if (!freshPays) return cost;
  return `${cost} --context fresh would send ${about(freshTokens, freshUsd)}; --context auto chooses for you.`;
}
