import { messageOf } from "../../core/errors.ts";
import type { Spend, ThreadState, Waste } from "../../core/events.ts";
import { NO_USAGE } from "../../core/usage.ts";
import { priced } from "../../ledger/prices.ts";
import { loadAfter, wasteOf } from "../../ledger/thread-load.ts";
import type { Connection, Ended, Runtime, RuntimeEvent, TurnRequest } from "../../runtimes/contract.ts";
import { failed } from "../../runtimes/endings.ts";
import type { Db } from "../../store/store.ts";
import { modelsOf } from "../find.ts";
import { alternativeFor } from "../thread-cost.ts";
import { addThread, type Thread, updateThread } from "../threads.ts";
import type { Budget } from "./budget.ts";
import { type Delivery, prepareDelivery } from "./delivery.ts";
import type { Turn } from "./state.ts";
import type { ThreadChoice } from "./thread-choice.ts";

/** How one runtime's go at a turn came out. */
export type Outcome = Ended & { runtime: string; model: string | null; waste?: Waste };

/** One go at a turn, on one thread of one runtime. It records what the runtime reports, as it comes. */
export class Attempt {
  private thread: Thread | undefined;
  private accepted = false;
  private model: string | null;
  /** The requests of the thread itself, whose sizes tell how large it has grown. */
  private readonly requests: Spend[] = [];

  constructor(
    private readonly turn: Turn,
    private readonly runtime: Runtime,
    private readonly choice: ThreadChoice,
    private readonly budget: Budget,
  ) {
    this.thread = choice.thread;
    this.model = modelsOf(turn.session)[runtime.name] ?? null;
  }

  async run(): Promise<Outcome> {
    const { turn, runtime } = this;
    const connection = await turn.connections.to(runtime, turn.session, this.thread);
    await turn.files.open(turn);
    const delivery = await prepareDelivery(turn, runtime, this.thread);
    const { history, conversation } = delivery;
    let ended = failed({ kind: "other", message: `${runtime.name} stopped without ending its turn.` });
    const request = { prompt: turn.prompt, history, conversation, signal: turn.signal };
    for await (const event of eventsOf(connection, request)) {
      if (event.type === "ended") ended = event;
      else if (event.type !== "thread" || !this.thread) await this.take(event, delivery);
      else if (event.id !== this.thread.native_id) {
        ended = failed({ kind: "gone", message: `${runtime.name} opened another thread in its place` });
        break;
      }
    }
    if (ended.status !== "completed") await turn.connections.close();
    if (ended.status === "interrupted") await this.bookLostRequest();
    await delivery.settle?.();
    const waste = await this.settleThread(ended, delivery);
    return { ...ended, runtime: runtime.name, model: this.model, waste };
  }

  private async take(event: Exclude<RuntimeEvent, Ended>, delivery: Delivery): Promise<void> {
    const { turn } = this;
    switch (event.type) {
      case "text.delta":
      case "text.reset":
        return turn.emit(event);
      case "thread":
        return this.startThread(event.id);
      case "accepted":
        return this.accept(event.model, delivery);
      case "usage": {
        const spend = priced(event, this.runtime.name, turn.services.settings);
        if (!spend.source) this.requests.push(spend);
        if (!spend.source) this.model = spend.model;
        await turn.record(spend, this.markSeen);
        return this.budget.after(spend);
      }
      default:
        if (event.type === "tool.result") turn.files.nudge();
        await turn.record(event, this.markSeen);
        return this.budget.after(event);
    }
  }

  private async startThread(id: string): Promise<void> {
    const { turn, choice } = this;
    const state: ThreadState = choice.reason
      ? { id, state: "replaced", reason: choice.reason }
      : { id, state: "started" };
    turn.connections.started(id);
    await this.recordThread(state, async (tx) => {
      this.thread = await addThread(tx, turn.services, turn.session, {
        runtime: this.runtime.name,
        nativeId: id,
      });
    });
    if (choice.reason) await turn.notify(`Started a fresh ${this.runtime.name} thread: ${choice.reason}.`);
  }

  /** Only now does the thread count as having seen the history: a resume may have failed until here. */
  private async accept(model: string | null, delivery: Delivery): Promise<void> {
    const { turn } = this;
    this.accepted = true;
    this.model = model ?? this.model;
    await delivery.accepted();
    const resumed = this.choice.thread;
    if (resumed) await this.recordThread({ id: resumed.native_id, state: "resumed" }, this.markSeen);
    else await this.markSeen(turn.services.store.db);
    for (const text of delivery.report()) await turn.notify(text);
  }

  /** A first request that is cut off reports nothing, and the ledger needs a run to mark as incomplete. */
  private async bookLostRequest(): Promise<void> {
    const { turn, model, runtime } = this;
    const booked = turn.events.some((event) => event.type === "usage" && event.runtime === runtime.name);
    if (booked || !this.accepted || model === null) return;
    const lost = { type: "usage", model, usage: NO_USAGE, source: "remainder", incomplete: true } as const;
    await turn.record(priced(lost, runtime.name, turn.services.settings), this.markSeen);
  }

  private recordThread(state: ThreadState, alongside: (tx: Db) => Promise<void>): Promise<void> {
    this.turn.thread = state;
    return this.turn.record({ type: "thread", runtime: this.runtime.name, ...state }, alongside);
  }

  private readonly markSeen = async (db: Db): Promise<void> => {
    if (this.thread && this.accepted)
      await updateThread(db, this.thread, { seen: [[1, this.turn.session.last_seq]] });
  };

  /** Stores what the next resume needs, and gives the waste of this one, if it is worth a flag. */
  private async settleThread(ended: Ended, delivery: Delivery): Promise<Waste | undefined> {
    const { thread, requests, model } = this;
    const { session, services } = this.turn;
    if (!thread) return undefined;
    const alternative = alternativeFor(session, model, services.settings);
    const waste = thread.load && wasteOf(thread.load, alternative, requests);
    await updateThread(services.store.db, thread, {
      retired: ended.status === "failed" && (ended.failure.kind === "gone" || ended.failure.crashed) ? 1 : 0,
      checkpoint: ended.checkpoint ?? thread.checkpoint,
      load: loadAfter(thread.load, requests, {
        sent: delivery.tokens,
        folded: alternative.folded,
        now: Date.now(),
      }),
    });
    return waste ?? undefined;
  }
}

/** A runtime must not throw. If one does, its turn still gets an ending. */
async function* eventsOf(connection: Connection, request: TurnRequest): AsyncGenerator<RuntimeEvent> {
  try {
    yield* connection.run(request);
  } catch (error) {
    yield failed({ kind: "other", message: messageOf(error) });
  }
}
