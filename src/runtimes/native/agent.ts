import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { Failure } from "../../core/events.ts";
import type { ConnectOptions, Ended, RuntimeEvent, RuntimeHost, TurnRequest } from "../contract.ts";
import { COMPLETED, failed, INTERRUPTED } from "../endings.ts";
import { parseObject } from "../json.ts";
import { openClient } from "./client.ts";
import { type Answer, exchange } from "./exchange.ts";
import { instructionsFor } from "./instructions.ts";
import { promptOf, type Sealed } from "./prompt.ts";
import { setbackOf } from "./setbacks.ts";
import { findTarget, type Target } from "./target.ts";
import { Toolbox } from "./toolbox.ts";

const DEFAULT_MAX_STEPS = 200;

interface Turn extends Pick<TurnRequest, "conversation" | "signal"> {
  target: Target;
  client: LanguageModelV4;
  system: string;
  /** By call id. It lasts for this turn only. */
  sealed: Map<string, Sealed>;
  callIds: Set<string>;
}

/** The loop: ask the model, run the tools that it calls, and ask again until it calls none. */
export class Agent {
  private readonly toolbox: Toolbox;
  private readonly closing = new AbortController();

  constructor(
    private readonly host: RuntimeHost,
    private readonly options: ConnectOptions,
  ) {
    this.toolbox = new Toolbox(host, options);
  }

  async *run(request: TurnRequest): AsyncGenerator<RuntimeEvent> {
    const target = findTarget(this.host, this.options.model);
    if ("kind" in target) return yield failed(target);
    yield { type: "accepted", model: target.model };
    const signal = AbortSignal.any([request.signal, this.closing.signal]);
    try {
      yield yield* this.loop({
        target,
        signal,
        conversation: () => request.conversation(),
        client: await openClient(target),
        system: yield* instructionsFor(this.toolbox.policy, this.options.instructions),
        sealed: new Map(),
        callIds: new Set(),
      });
    } catch (error) {
      if (!signal.aborted) throw error;
      yield INTERRUPTED;
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.toolbox.idle();
  }

  private async *loop(turn: Turn): AsyncGenerator<RuntimeEvent, Ended> {
    const maxSteps = this.host.settings.runtimes.native?.maxSteps ?? DEFAULT_MAX_STEPS;
    for (let step = 0; step < maxSteps; step++) {
      const answer = yield* this.ask(turn);
      if ("kind" in answer) return failed(answer);
      if (answer.text.trim()) yield { type: "reply", text: answer.text };
      if (answer.stop === "content-filter")
        return failed({ kind: "other", message: `${turn.target.model} declined to go on.` });
      if (answer.stop === "length")
        yield { type: "notice", text: "The reply was cut short at the model's output limit." };
      if (answer.calls.length === 0) return COMPLETED;
      yield* this.act(turn, answer);
    }
    turn.signal.throwIfAborted();
    return failed({
      kind: "other",
      message: `The turn reached its limit of ${maxSteps} steps.`,
      hint: "Continue the session to go on, or raise max_steps under [runtimes.native].",
    });
  }

  /** One step's request, tried again for as long as that may help. */
  private async *ask(turn: Turn): AsyncGenerator<RuntimeEvent, Answer | Failure> {
    const { target, signal, sealed } = turn;
    for (let retries = 0; ; retries++) {
      signal.throwIfAborted();
      const conversation = turn.conversation();
      for (const message of conversation) if (message.role === "tool") turn.callIds.add(message.callId);
      const prompt = promptOf(turn.system, conversation, sealed);
      try {
        return yield* exchange(turn.client, target.model, {
          prompt,
          tools: this.toolbox.definitions,
          abortSignal: signal,
          providerOptions: { openai: { store: false } },
        });
      } catch (error) {
        signal.throwIfAborted();
        const { failure, waitMs } = setbackOf(error, target, retries);
        yield { type: "text.reset" };
        if (failure.kind === "gone") {
          // With no thread to lose, all that can have gone bad is the provider's own reasoning.
          if (sealed.size === 0) return { ...failure, kind: "other" };
          sealed.clear();
          continue;
        }
        if (waitMs === null) return failure;
        yield { type: "notice", text: `${failure.message} Trying again in ${Math.ceil(waitMs / 1000)} s.` };
        await delay(waitMs, undefined, { signal });
      }
    }
  }

  /** Announces all of an answer's calls, as they are one message, then runs them in order. */
  private async *act(turn: Turn, answer: Answer): AsyncGenerator<RuntimeEvent> {
    const calls = answer.calls.map(({ toolCallId, toolName, input, providerMetadata }, index) => {
      // Some servers give no id, or the same one every time.
      const id = toolCallId && !turn.callIds.has(toolCallId) ? toolCallId : randomUUID();
      turn.callIds.add(id);
      turn.sealed.set(id, {
        reasoning: index === 0 ? answer.reasoning : [],
        providerOptions: providerMetadata,
      });
      return { id, name: toolName, input: parseObject(input.trim() || "{}") };
    });
    for (const call of calls) yield { type: "tool.call", ...call, input: call.input ?? {} };
    for (const call of calls) {
      turn.signal.throwIfAborted();
      yield { type: "tool.result", id: call.id, ...(yield* this.toolbox.run(call, turn.signal)) };
    }
  }
}
