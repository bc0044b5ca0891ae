import type { Failure } from "../../core/events.ts";
import type { Ended, RuntimeEvent, TurnRequest } from "../contract.ts";
import { COMPLETED, failed, INTERRUPTED, lostThread } from "../endings.ts";
import { providerFailure } from "../failures.ts";
import { type JsonObject, objectOf, parseObject, shown, stringOf } from "../json.ts";
import type { PiProcess } from "./process.ts";
import { SIGN_IN } from "./program.ts";
import { TURN_COMMAND, type Turn } from "./protocol.ts";
import { compactionOf, entryUsage, messageUsage, modelOf, stepsOf } from "./translate.ts";

const UNKNOWN_PROVIDER = /Unknown provider "[^"]*"/;
const SIGNED_OUT = /^No (?:model selected|models available|API key found)/;

/** One prompt, from sending it until Pi has settled, retries and compaction included. */
export class LiveTurn {
  accepted = false;
  private model: string | null = null;
  /** Only the last response decides the outcome: a retried one fails first. */
  private lastResponse: JsonObject = {};
  private hasDeltas = false;
  private ended: Ended | undefined;

  constructor(
    private readonly pi: PiProcess,
    private readonly request: TurnRequest,
  ) {}

  /** Returns how the turn ended, or nothing if Pi exited first. */
  async *events(): AsyncGenerator<RuntimeEvent, Ended | undefined> {
    const { pi } = this;
    const { signal } = this.request;
    if (signal.aborted) return INTERRUPTED;
    // An abort that reaches Pi before its run begins would be lost.
    const interrupt = () => (this.accepted ? pi.abort() : void pi.stop("SIGTERM"));
    signal.addEventListener("abort", interrupt);
    try {
      pi.child.send({ type: "get_state" });
      for await (const message of pi.messages) {
        yield* this.translate(message);
        if (this.ended) break;
      }
      return signal.aborted ? INTERRUPTED : this.ended;
    } finally {
      signal.removeEventListener("abort", interrupt);
    }
  }

  private *translate(event: JsonObject): Generator<RuntimeEvent> {
    switch (event.type) {
      case "response":
        if (event.success === false) this.fail(piFailure(shown(event.error)));
        else if (event.command === "get_state") this.sendPrompt(objectOf(event.data));
        return;
      case "extension_error":
        return this.fail(piFailure(shown(event.error)));
      case "extension_ui_request":
        return void this.pi.answer(event);
      case "muster_notice":
        return yield { type: "notice", text: shown(event.text) };
      case "message_update":
        return yield* this.delta(objectOf(event.assistantMessageEvent));
      case "message_end":
        return yield* this.finished(objectOf(event.message));
      case "entry_appended":
        return yield* entryUsage(objectOf(event.entry), this.model);
      case "auto_retry_start":
        return yield { type: "notice", text: `Pi is retrying: ${readable(shown(event.errorMessage))}` };
      case "compaction_end":
        if (event.result) yield* compactionOf(objectOf(event.result), this.model);
        else if (event.errorMessage) yield { type: "notice", text: shown(event.errorMessage) };
        return;
      case "agent_settled":
        return yield* this.settle();
    }
  }

  private sendPrompt(state: JsonObject): void {
    if (state.sessionId !== this.pi.thread.id) {
      this.fail(lostThread("Pi", "Pi opened another one"));
      return;
    }
    const { provider, id } = objectOf(state.model);
    this.model = modelOf({ provider, model: id });
    const turn: Turn = { prompt: this.request.prompt, history: this.request.history };
    this.pi.child.send({ type: "prompt", message: `/${TURN_COMMAND} ${JSON.stringify(turn)}` });
  }

  private *delta({ type, delta }: JsonObject): Generator<RuntimeEvent> {
    if (type !== "text_delta" || typeof delta !== "string") return;
    this.hasDeltas = true;
    yield { type: "text.delta", text: delta };
  }

  private *finished(message: JsonObject): Generator<RuntimeEvent> {
    if (message.role === "user" && !this.accepted) {
      this.accepted = true;
      yield { type: "thread", id: this.pi.thread.id };
      yield { type: "accepted", model: this.model };
    }
    if (message.role === "assistant") {
      if (message.stopReason === "error" && this.hasDeltas) yield { type: "text.reset" };
      this.hasDeltas = false;
      this.lastResponse = message;
    }
    for (const step of stepsOf(message)) {
      const denied = step.type === "tool.result" && this.pi.bridge.denied.delete(step.id);
      yield denied ? { ...step, denied } : step;
    }
    yield* messageUsage(message, this.model);
  }

  private *settle(): Generator<RuntimeEvent> {
    const { stopReason, errorMessage } = this.lastResponse;
    if (stopReason === "length")
      yield { type: "notice", text: "The reply was cut short by the model's limit on output." };
    if (stopReason === "stop" || stopReason === "length") this.ended = COMPLETED;
    else this.fail(piFailure(stringOf(errorMessage) ?? "Pi stopped before the model had answered."));
  }

  private fail(failure: Failure): void {
    this.ended = failed(failure);
  }
}

/** Pi has no error codes, only text. */
export function piFailure(text: string): Failure {
  const unknown = UNKNOWN_PROVIDER.exec(text)?.[0];
  if (unknown) return { kind: "auth", message: `Pi cannot use its model. ${unknown}.`, hint: SIGN_IN };
  const [firstLine = text] = text.split("\n");
  if (SIGNED_OUT.test(text))
    return { kind: "auth", message: `Pi is not signed in. ${firstLine}`, hint: SIGN_IN };
  return { ...providerFailure({ message: text, signIn: SIGN_IN }), message: readable(text) };
}

/** Pi quotes a provider's whole JSON body after the status. */
function readable(text: string): string {
  const body = text.indexOf("{");
  const error = parseObject(text.slice(body));
  const message = stringOf(objectOf(error?.error).message ?? error?.message);
  return message ? text.slice(0, body) + message : text;
}
