import type { Recorded, SessionEvent } from "../core/events.ts";
import { addUsage, NO_USAGE, promptTokens } from "../core/usage.ts";
import { sessionSpending } from "../ledger/report.ts";
import type { Runtimes } from "../runtimes/registry.ts";
import type { Services } from "../store/services.ts";
import { openCommand } from "./adoption/open-command.ts";
import { findSession, holdsRoles, rolesOf, type Session } from "./find.ts";
import { summaryOf } from "./list.ts";
import { isRunning } from "./lock.ts";
import { type EventRange, eventPages, rangeOfTurns, readEvents } from "./read.ts";
import { outlookFor } from "./thread-cost.ts";
import { liveThreads } from "./threads.ts";
import type { SessionDetail, TurnRange, TurnSummary } from "./types.ts";

const LATEST_TURNS = 10;

/** Tool results are most of a record, and a summary needs none of them. */
const SUMMARISED: SessionEvent["type"][] = [
  "turn.started",
  "prompt",
  "reply",
  "tool.call",
  "usage",
  "recall",
  "changes",
  "turn.ended",
];

export async function showSession(
  services: Services,
  name: string,
  range: TurnRange = {},
  runtimes?: () => Promise<Runtimes>,
): Promise<SessionDetail> {
  const { db } = services.store;
  const session = await findSession(services, name);
  const threads = await liveThreads(services, session);
  const current = threads.find((thread) => thread.runtime === session.runtime);
  const turns: TurnSummary[] = [];
  for await (const page of eventPages(db, session.id, {
    ...(await pageOf(services, session, range)),
    types: SUMMARISED,
  }))
    for (const event of page) summarise(turns, event);
  const last = turns.at(-1);
  const running = await isRunning(services, session);
  if (last?.turn === session.turns && running) last.status = "running";
  return {
    ...summaryOf(session, await sessionSpending(db, session.id), running),
    roles: rolesOf(session),
    held: holdsRoles(services, session),
    lastSeq: session.last_seq,
    context: session.context,
    fold: session.fold,
    budgetUsd: session.budget_usd,
    turnCount: session.turns,
    threads: await Promise.all(
      threads.map(async (thread) => ({
        runtime: thread.runtime,
        id: thread.native_id,
        command: runtimes ? await openCommand(await runtimes(), thread) : null,
      })),
    ),
    outlook: current ? outlookFor(session, current, services.settings) : null,
    turns,
  };
}

export async function sessionEvents(
  services: Services,
  name: string,
  range: TurnRange & { after?: number } = {},
): Promise<Recorded[]> {
  const session = await findSession(services, name);
  const { from = 1, to } = await pageOf(services, session, range);
  return readEvents(services.store.db, session.id, {
    from: Math.max(from, (range.after ?? 0) + 1),
    to,
    brief: true,
  });
}

function pageOf({ store }: Services, session: Session, range: TurnRange): Promise<EventRange> {
  const last = Math.min(range.last ?? session.turns, session.turns);
  return rangeOfTurns(store.db, session.id, Math.max(1, last - (range.count ?? LATEST_TURNS) + 1), last);
}

function summarise(turns: TurnSummary[], event: Recorded): void {
  if (event.type === "turn.started")
    turns.push({
      turn: event.turn,
      // Until an ending says otherwise: a killed writer leaves none.
      status: "interrupted",
      at: new Date(event.at).toISOString(),
      origin: event.origin,
      runtime: event.runtime,
      model: null,
      prompt: "",
      text: "",
      toolCalls: 0,
      recalled: [],
      usage: NO_USAGE,
      costUsd: 0,
      contextTokens: null,
      waste: null,
      changes: null,
    });
  const turn = turns.at(-1);
  if (!turn) return;
  if (event.type === "prompt") turn.prompt = event.text;
  if (event.type === "reply") turn.text = event.text;
  if (event.type === "tool.call") turn.toolCalls++;
  if (event.type === "recall") turn.recalled.push(...event.memoryIds);
  if (event.type === "changes") {
    const { type, seq, turn: number, at, files, ...summary } = event;
    turn.changes = summary;
    if (summary.undoes) turn.prompt = `(undo of turn ${summary.undoes})`;
  }
  if (event.type === "usage") {
    turn.usage = addUsage(turn.usage, event.usage);
    turn.costUsd = turn.costUsd === null || event.costUsd === null ? null : turn.costUsd + event.costUsd;
    if (!event.source) Object.assign(turn, { model: event.model, contextTokens: promptTokens(event.usage) });
  }
  if (event.type === "turn.ended") {
    const { status, runtime, model, error, waste = null } = event;
    Object.assign(turn, { status, runtime, model: model ?? turn.model, error, waste });
  }
}
