import type { Recorded } from "../core/events.ts";
import type { Message } from "../core/messages.ts";
import { BlockList, messagesOf, sizeOf } from "./blocks.ts";
import { fold } from "./fold.ts";
import { CACHE_LIFE_MS, roomIn, weightsOf } from "./model.ts";
import { PROFILES } from "./profiles.ts";
import type { FoldOptions } from "./types.ts";

/** History for a runtime that sends all of it with each request. Between folds it only grows at the end. */
export class Conversation {
  readonly #list = new BlockList();
  #folded: Message[] = [];
  #foldedTokens = 0;
  #foldedBlocks = 0;
  #rent = 0;
  #seq = 0;
  #lastRequestAt = Number.NEGATIVE_INFINITY;
  folds = 0;
  wordsCut = false;

  constructor(private readonly options: FoldOptions) {}

  add(event: Recorded): void {
    this.#seq = event.seq;
    this.#list.add(event);
  }

  /** Adds a message that is in no record, such as recalled memories. A fold drops it unless it is pinned. */
  insert(message: Message, { pinned }: { pinned: boolean }): void {
    this.#list.insert(pinned ? "words" : "aside", message, this.#seq);
  }

  request(now: number): Message[] {
    const blocks = this.#list.close();
    const profile = PROFILES[this.options.profile];
    const room = roomIn(this.options.window);
    const { read, write } = weightsOf(this.options.price);
    const added = blocks.slice(this.#foldedBlocks);
    const size = this.#foldedTokens + sizeOf(added);
    const folded = fold(blocks, profile, room);
    const cold = now - this.#lastRequestAt > CACHE_LIFE_MS && size > 8000;
    this.#lastRequestAt = now;
    this.#rent += read * Math.max(0, size - folded.tokens);
    const pays = cold || this.#rent >= profile.patience * (write - read) * folded.tokens;
    if (size <= room && !(pays && folded.tokens < size)) return [...this.#folded, ...messagesOf(added)];
    this.#folded = folded.messages;
    this.#foldedTokens = folded.tokens;
    this.#foldedBlocks = blocks.length;
    this.#rent = 0;
    this.folds += 1;
    this.wordsCut = folded.wordsCut;
    return [...folded.messages];
  }
}
