import type { ToolCall, ToolResult } from "../../core/events.ts";
import { NO_USAGE } from "../../core/usage.ts";
import type { RuntimeEvent, TranscriptEntry } from "../contract.ts";
import { FIX_SANDBOX } from "./install.ts";
import type { Rollouts } from "./rollout/files.ts";
import { Tail, type TailStart } from "./rollout/tail.ts";
import { lacksSandbox, leavesCommand } from "./rollout/tool-results.ts";

/**
 * The steps and spend of a running thread, read from its rollout.
 *
 * Codex's events leave out the commands that its sandbox stops, and give usage only as a running total. The
 * rollout has every call and request, and Codex writes to it before it sends the event that prompts a look.
 */
export class Progress {
  private readonly main: Tail;
  private readonly agents = new Map<string, Tail>();
  private readonly openedAt = Date.now();
  private waiting: TranscriptEntry[] = [];
  private calls = new Set<string>();
  private readonly unfinished = new Set<string>();
  private accepted = false;
  /** Replies that were passed on before the rollout's copy came up. */
  private repliesAhead = 0;

  /** Where replies are `streamed`, whatever follows one in the rollout waits until it has been given. */
  constructor(
    private readonly rollouts: Rollouts,
    private readonly start: TailStart,
    private readonly streamed: boolean,
  ) {
    this.main = new Tail(rollouts, start);
  }

  /** Whether a command or a sub-agent may still be running, or has been cut short. */
  get leftWork(): boolean {
    return this.unfinished.size > 0 || this.agents.size > 0;
  }

  watchAgent(id: string): void {
    if (id === this.start.id || this.agents.has(id)) return;
    this.agents.set(id, new Tail(this.rollouts, { id, since: this.openedAt }));
  }

  async *look(): AsyncGenerator<RuntimeEvent> {
    await this.read(false);
    if (this.waiting.some(({ type }) => type === "prompt")) yield* this.accept(this.model);
    if (this.accepted) yield* this.release(this.streamed);
  }

  *accept(model: string): Generator<RuntimeEvent> {
    if (!this.accepted) yield { type: "accepted", model };
    this.accepted = true;
  }

  *reply(text: string): Generator<RuntimeEvent> {
    yield { type: "reply", text };
    this.repliesAhead++;
    yield* this.release(true);
  }

  /** The rollout tells of a script's command only once it has ended. */
  *call(call: ToolCall): Generator<RuntimeEvent> {
    if (this.calls.has(call.id)) return;
    this.calls.add(call.id);
    this.unfinished.add(call.id);
    yield call;
  }

  /** A response that broke off is billed, but the provider never says for how much. */
  unreported(): RuntimeEvent {
    return { type: "usage", model: this.model, usage: NO_USAGE, source: "remainder", incomplete: true };
  }

  async *endTurn(): AsyncGenerator<RuntimeEvent> {
    await this.read(true);
    if (this.waiting.some(({ type }) => type === "prompt")) yield* this.accept(this.model);
    yield* this.release(false);
    // Replies that the rollout lacks mean that it lacks their requests too.
    if (this.repliesAhead > 0) yield this.unreported();
    this.calls = new Set();
    this.accepted = false;
    this.repliesAhead = 0;
  }

  private get model(): string {
    return this.main.translator.meter.model;
  }

  private async read(toEnd: boolean): Promise<void> {
    this.waiting = this.waiting.concat(await this.main.read(toEnd));
    for (const id of this.main.translator.agents) this.watchAgent(id);
    for (const agent of this.agents.values()) {
      for (const entry of await agent.read(toEnd)) if (entry.type === "usage") this.waiting.push(entry);
      for (const id of agent.translator.agents) this.watchAgent(id);
    }
  }

  private *result(result: ToolResult): Generator<RuntimeEvent> {
    if (!leavesCommand(result)) this.unfinished.delete(result.id);
    yield result;
    if (lacksSandbox(result)) yield { type: "notice", text: FIX_SANDBOX };
  }

  private *release(waitAtReply: boolean): Generator<RuntimeEvent> {
    for (let entry = this.waiting[0]; entry; entry = this.waiting[0]) {
      if (entry.type === "reply" && this.repliesAhead === 0 && waitAtReply) return;
      this.waiting.shift();
      const { at: _, ...event } = entry;
      if (event.type === "reply" && this.repliesAhead > 0) this.repliesAhead--;
      else if (event.type === "tool.call") yield* this.call(event);
      else if (event.type === "tool.result") yield* this.result(event);
      else if (event.type !== "prompt" && event.type !== "stopped" && event.type !== "damage") yield event;
    }
  }
}
