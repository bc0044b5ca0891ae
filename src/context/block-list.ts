import type { Recorded, ToolCall, ToolResult, TurnEnded } from "../core/events.ts";
import { mark } from "../core/marks.ts";
import type { AssistantMessage, Message, ToolMessage } from "../core/messages.ts";
import { Block } from "./blocks.ts";

interface OpenStep {
  said: AssistantMessage;
  results: ToolMessage[];
  /** The results still to come, by the id that their call was recorded with. */
  awaited: Map<string, ToolMessage>;
  first: number;
  last: number;
}

const NO_RESULT = "No result was recorded. The call may or may not have taken effect.";

/** Groups events into blocks in which every call has one result, whatever the record holds. */
export class BlockList {
  #blocks: Block[] = [];
  readonly #callIds = new Set<string>();
  #open: OpenStep | null = null;

  add(event: Recorded): void {
    switch (event.type) {
      case "prompt":
        this.#endTurn();
        this.insert("words", { role: "user", text: event.text }, event.seq);
        break;
      case "note":
        this.insert("words", { role: "note", text: mark("note", event.text) }, event.seq);
        break;
      case "reply":
        if (event.text.trim()) this.#reply(event.text, event.seq);
        break;
      case "tool.call":
        this.#call(event);
        break;
      case "tool.result":
        this.#result(event);
        break;
      case "turn.ended":
        this.#endTurn();
        if (event.status !== "completed") this.insert("words", unfinished(event), event.seq);
    }
  }

  insert(kind: Block["kind"], message: Message, seq: number): void {
    this.close().push(new Block(kind, [message], seq, seq));
  }

  /** Ends the step in progress, and returns every block. */
  close(): Block[] {
    if (this.#open) {
      const { said, results, first, last } = this.#open;
      this.#blocks.push(new Block("step", [said, ...results], first, last));
      this.#open = null;
    }
    return this.#blocks;
  }

  replace(blocks: Block[]): void {
    this.#blocks = blocks;
  }

  #endTurn(): void {
    const latest = this.close().at(-1);
    if (latest?.kind === "step" && latest.messages.at(-1)?.role === "assistant") latest.kind = "answer";
  }

  #reply(text: string, seq: number): void {
    if (!this.#open?.awaited.size) this.close();
    const { said } = this.#stepAt(seq);
    said.text = said.text ? `${said.text}\n\n${text}` : text;
  }

  #call({ id: recordedId, name, input, seq }: Recorded<ToolCall>): void {
    if (this.#open?.results.length && this.#open.awaited.size === 0) this.close();
    // Some runtimes number their calls afresh in each turn, and providers refuse a repeated id.
    let id = recordedId;
    while (this.#callIds.has(id)) id += `_${seq}`;
    this.#callIds.add(id);
    const step = this.#stepAt(seq);
    const result: ToolMessage = { role: "tool", callId: id, text: NO_RESULT, isError: true };
    step.said.toolCalls.push({ id, name, input });
    step.results.push(result);
    step.awaited.set(recordedId, result);
  }

  #result(event: Recorded<ToolResult>): void {
    if (!this.#open?.awaited.has(event.id))
      this.#call({ ...event, type: "tool.call", name: "unrecorded_call", input: {} });
    const { awaited } = this.#stepAt(event.seq);
    const result = awaited.get(event.id);
    if (result) Object.assign(result, { text: event.output, isError: event.isError });
    awaited.delete(event.id);
  }

  #stepAt(seq: number): OpenStep {
    this.#open ??= {
      said: { role: "assistant", text: "", toolCalls: [] },
      results: [],
      awaited: new Map(),
      first: seq,
      last: seq,
    };
    this.#open.last = seq;
    return this.#open;
  }
}

function unfinished({ status }: TurnEnded): Message {
  const ending = status === "failed" ? "failed" : "was interrupted";
  return { role: "note", text: mark("note", `That turn ${ending} before it was finished.`) };
}
