import type { Approver } from "../../../core/events.ts";
import type { RuntimeEvent } from "../../contract.ts";
import { type JsonObject, objectOf, shown, stringOf } from "../../json.ts";
import { Failed, turnFailure } from "../failures.ts";
import { isScripted } from "../rollout/steps.ts";
import { commandCall } from "../rollout/tool-calls.ts";
import { decide, unwrapCommand } from "./approvals.ts";
import type { Client, Incoming } from "./client.ts";
import type { Thread } from "./thread.ts";

/** After these, the rollout may hold more. */
const PROGRESS = new Set(["item/started", "item/completed", "thread/tokenUsage/updated"]);

/** Follows one turn through Codex's notifications. */
export class Turn {
  /** The steps in progress, of sub-agents too, for saying what an approval is about. */
  private readonly items = new Map<unknown, JsonObject>();
  private midReply = false;

  constructor(
    private readonly client: Client,
    private readonly thread: Thread,
    private readonly approve: Approver | null,
  ) {}

  /** Returns whether the turn completed, as opposed to being interrupted. Throws when it failed. */
  async *follow(turnId: unknown): AsyncGenerator<RuntimeEvent, boolean> {
    const { client, thread } = this;
    try {
      for (;;) {
        const incoming = await client.next();
        const { method, params } = incoming;
        const turn = objectOf(params.turn);
        // Sub-agents share the connection, and complete turns of their own.
        if (method !== "turn/completed" || turn.id !== turnId) yield* this.handle(incoming);
        else if (turn.status === "failed") throw new Failed(turnFailure(objectOf(turn.error)));
        else return turn.status === "completed";
      }
    } finally {
      yield* thread.progress.endTurn();
      if (this.midReply) yield thread.progress.unreported();
    }
  }

  private async *handle(incoming: Incoming): AsyncGenerator<RuntimeEvent> {
    const { id, method, params } = incoming;
    const { progress } = this.thread;
    const item = objectOf(params.item);
    const threadId = stringOf(params.threadId);
    if (method === "item/started") this.items.set(item.id, item);
    if (method === "item/completed") this.items.delete(item.id);
    if (method === "turn/started" && threadId) progress.watchAgent(threadId);
    if (PROGRESS.has(method)) yield* progress.look();

    if (id !== undefined) {
      // Not awaited: the turn can be interrupted while a person makes up their mind.
      const decision = decide(incoming, this.items.get(params.itemId) ?? {}, this.approve);
      void decision.then((result) => this.client.answer(incoming, result));
    } else if (threadId === this.thread.id) yield* this.translate(incoming, item);
  }

  private *translate({ method, params }: Incoming, item: JsonObject): Generator<RuntimeEvent> {
    const { progress, model, recordsScripts } = this.thread;
    if (method === "item/agentMessage/delta") {
      this.midReply = true;
      yield { type: "text.delta", text: stringOf(params.delta) ?? "" };
    } else if (method === "item/completed" && item.type === "userMessage") {
      yield* progress.accept(model);
    } else if (method === "item/completed" && item.type === "agentMessage") {
      const text = stringOf(item.text);
      this.midReply = false;
      if (text) yield* progress.reply(text);
    } else if (method === "item/started" && item.type === "commandExecution") {
      if (recordsScripts && isScripted(item.id))
        yield* progress.call(commandCall(item.id, unwrapCommand(shown(item.command))));
    } else if (method === "error" && params.willRetry) {
      if (this.midReply) yield* [{ type: "text.reset" } as const, progress.unreported()];
      this.midReply = false;
      yield { type: "notice", text: `Codex: ${shown(objectOf(params.error).message)}` };
    } else if (method === "warning") {
      yield { type: "notice", text: `Codex: ${shown(params.message)}` };
    }
  }
}
