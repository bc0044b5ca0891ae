import { expect, onTestFinished } from "vitest";
import type { Message } from "../../src/core/messages.ts";
import { addUsage, NO_USAGE } from "../../src/core/usage.ts";
import type { ConnectOptions, Runtime, RuntimeEvent } from "../../src/runtimes/contract.ts";
import type { World } from "./scratch-world.ts";
import { until } from "./until.ts";

/** The events of one turn so far. */
class Turn {
  readonly events: RuntimeEvent[] = [];
  readonly stop = new AbortController();
  done: Promise<Turn>;

  of(type: RuntimeEvent["type"]) {
    return this.events.filter((event) => event.type === type);
  }

  /** Waits for an event of this type. */
  event(type: RuntimeEvent["type"]) {
    return this.until(() => this.of(type)[0]);
  }

  /** Waits for something that must happen before the turn ends. */
  until<T>(probe: () => T) {
    return until(() => {
      const found = probe();
      if (!found && this.ended) throw new Error(`The turn ended first: ${JSON.stringify(this.events)}`);
      return found;
    });
  }

  interrupt() {
    this.stop.abort();
    return this.done;
  }

  get ended() {
    return this.of("ended")[0];
  }

  get replies() {
    return this.of("reply").map(({ text }) => text);
  }

  get usage() {
    return this.of("usage").reduce((total, { usage }) => addUsage(total, usage), NO_USAGE);
  }

  /** What a later connection needs in order to go on with this thread. */
  get resume() {
    const [thread] = this.of("thread");
    return thread ? { id: thread.id, checkpoint: this.ended?.checkpoint ?? null } : null;
  }
}

function append(messages: Message[], event: RuntimeEvent) {
  if (event.type === "reply") messages.push({ role: "assistant", text: event.text, toolCalls: [] });
  if (event.type === "tool.result")
    messages.push({ role: "tool", callId: event.id, text: event.output, isError: event.isError });
  if (event.type === "tool.call") {
    if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", text: "", toolCalls: [] });
    messages.at(-1).toolCalls.push({ id: event.id, name: event.name, input: event.input });
  }
}

/** What the contract promises of every stream, however the turn went. */
function checkOrder(turn: Turn) {
  const types = turn.events.map(({ type }) => type);
  expect(types.indexOf("ended"), "one `ended` event, last").toBe(types.length - 1);
  expect(turn.of("accepted").length, "`accepted` comes at most once").toBeLessThan(2);
  const firstStep = types.findIndex((type) => ["reply", "tool.call", "tool.result"].includes(type));
  if (firstStep >= 0) expect(types.slice(0, firstStep), "`accepted` before any step").toContain("accepted");
}

/**
 * Connects to a runtime as a session would, and closes when the test ends. `messages` stands in for the
 * record: pass the same array to a later connection to go on with the conversation.
 */
export function drive(
  runtime: Runtime,
  world: World,
  { messages = [], ...options }: Partial<ConnectOptions> & { messages?: Message[] } = {},
) {
  const connection = runtime.connect({
    cwd: world.repo,
    access: "workspace-write",
    model: null,
    resume: null,
    instructions: "",
    tools: [],
    hidden: [world.musterHome, ...(runtime.transcripts?.locations ?? [])],
    approve: null,
    ...options,
  });
  onTestFinished(() => connection.close());

  function start(prompt: string, history: Message[] = []) {
    const turn = new Turn();
    messages.push(...history, { role: "user", text: prompt });
    const conversation = () => structuredClone(messages);
    turn.done = (async () => {
      for await (const event of connection.run({ prompt, history, conversation, signal: turn.stop.signal })) {
        append(messages, event);
        turn.events.push(event);
      }
      checkOrder(turn);
      return turn;
    })();
    return turn;
  }

  return {
    start,
    run: (prompt: string, history?: Message[]) => start(prompt, history).done,
    close: () => connection.close(),
  };
}
