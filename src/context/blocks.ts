import type { Message } from "../core/messages.ts";
import { tokensOf } from "./tokens.ts";

/**
 * - `words`: the user's words, or a note that every thread must have.
 * - `step`: one message from the agent, with the results of its calls.
 * - `answer`: the step that ended a turn.
 * - `aside`: a message that is in no record, and that a fold drops once its turn is over.
 * - `pinned`: the same, but kept by every fold.
 */
type Kind = "words" | "step" | "answer" | "aside" | "pinned";

/** Messages that are kept or folded together, and the first and last event that they came from. */
export class Block {
  #tokens: number | undefined;

  constructor(
    public kind: Kind,
    readonly messages: Message[],
    readonly first: number,
    readonly last: number,
  ) {}

  /** Counted on first use, since a fold never looks at most of a long history. */
  get tokens(): number {
    this.#tokens ??= tokensOf(this.messages);
    return this.#tokens;
  }

  with(messages: Message[]): Block {
    return new Block(this.kind, messages, this.first, this.last);
  }
}

export const isStep = (block: Block): boolean => block.kind === "step" || block.kind === "answer";

/** Whether a fold keeps `block` as it is. */
export const isFixed = (block: Block): boolean => block.kind === "words" || block.kind === "pinned";

export const isPrompt = (block: Block): boolean => block.messages[0]?.role === "user";

export const sizeOf = (blocks: { tokens: number }[]): number =>
  blocks.reduce((sum, block) => sum + block.tokens, 0);

export const messagesOf = (blocks: { messages: Message[] }[]): Message[] =>
  blocks.flatMap((block) => block.messages);
