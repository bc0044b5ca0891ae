import type { Recorded } from "../core/events.ts";
import type { Message } from "../core/messages.ts";
import { CACHE_LIFE_MS } from "../core/prices.ts";
import { BlockList } from "./block-list.ts";
import { type Block, isStep, messagesOf, sizeOf } from "./blocks.ts";
import { foldAll } from "./fold.ts";
import { Draft, type Layer, type Span } from "./layer.ts";
import { PROFILES, type Profile, withLongTail } from "./profiles.ts";
import { dueFold, NO_RENT, type Rent, rentAfter, rewriteCost } from "./rent.ts";
import { type FoldOptions, WHOLE_BELOW } from "./types.ts";
import { roomIn, tailStart } from "./window.ts";

/** The requests that a turn is expected to make, when the next chance to fold is the next turn. */
const TURN_LENGTH = 20;

/** Where a conversation is folded. It holds no text: with the record, it gives the same request again. */
export interface FoldState {
  spans: Span[];
  /** The user's words before this event were given up for lack of room. */
  wordsFrom: number;
  rent: Rent;
  lastRequestAt: number | null;
}

/**
 * History for a runtime that sends all of it with each request. Between folds it only grows at the end, so
 * that it stays cached. A partial fold adds a layer for the new steps, and leaves the cache before it whole.
 * A full fold merges the layers.
 */
export class Conversation {
  readonly #list = new BlockList();
  readonly #profile: Profile;
  readonly #room: number;
  #layers: Layer[] = [];
  #wordsFrom = 0;
  #rent = NO_RENT;
  #lastRequestAt: number | null = null;
  #seq = 0;
  #mustFold = false;
  /** The newest block when a fold was last weighed. A request that is sent again pays no rent. */
  #weighed: Block | undefined;

  /** With `betweenTurns` it folds only at a prompt and only in full, as a move to a fresh thread does. */
  constructor(private readonly options: FoldOptions & { betweenTurns?: boolean }) {
    const profile = PROFILES[options.profile];
    this.#profile =
      options.betweenTurns || rewriteCost(options.price) === 0 ? withLongTail(profile) : profile;
    this.#room = roomIn(options.window);
  }

  /** Whether the user's words alone overflowed the window, so that the oldest of them were folded too. */
  get wordsCut(): boolean {
    return this.#wordsFrom > 0;
  }

  get state(): FoldState {
    const spans = this.#layers.map((layer) => layer.span);
    return { spans, wordsFrom: this.#wordsFrom, rent: this.#rent, lastRequestAt: this.#lastRequestAt };
  }

  add(event: Recorded): void {
    this.#seq = event.seq;
    this.#list.add(event);
  }

  /** Adds a message that is in no record, such as recalled memories. Unless pinned, it lasts for its turn. */
  insert(message: Message, { pinned }: { pinned: boolean }): void {
    this.#list.insert(pinned ? "pinned" : "aside", message, this.#seq);
  }

  /** Goes on from an earlier process, once the events from `state.wordsFrom` on have been added. */
  restore(state: FoldState): void {
    const blocks = this.#blocks;
    for (const span of state.spans) {
      const covered = blocks.slice(0, blocks.findLastIndex((block) => block.last <= span.to) + 1);
      this.#layers.push(new Draft(covered, this.#end, span, this.#profile).write(this.#layers));
    }
    this.#wordsFrom = state.wordsFrom;
    this.#rent = state.rent;
    this.#lastRequestAt = state.lastRequestAt;
  }

  /** Folds whether or not it pays: when asked to, or to tell of the steps that an outline left out. */
  foldAtNextRequest(): void {
    this.#mustFold = true;
  }

  /** Everything to send now, folded first if that pays or if it would not fit. */
  request(now: number): Message[] {
    const cold = this.#lastRequestAt === null || now - this.#lastRequestAt > CACHE_LIFE_MS;
    this.#lastRequestAt = now;
    const newest = this.#blocks.at(-1);
    if (newest !== this.#weighed && (!this.options.betweenTurns || newest?.kind === "words")) {
      if (!this.#mustFold) this.#foldIfDue(cold);
      if (this.#mustFold || sizeOf(this.#parts) > this.#room) this.#foldAll();
      this.#weighed = this.#blocks.at(-1);
    }
    return messagesOf(this.#parts);
  }

  get #blocks(): Block[] {
    return this.#list.close();
  }

  /** How many blocks the layers cover. */
  get #end(): number {
    return this.#layers.at(-1)?.end ?? 0;
  }

  get #parts(): (Layer | Block)[] {
    return [...this.#layers, ...this.#blocks.slice(this.#end)];
  }

  #foldAll(): void {
    const { blocks, layers, wordsFrom } = foldAll(this.#blocks, this.#profile, this.#room, this.#wordsFrom);
    this.#list.replace(blocks);
    this.#layers = layers;
    this.#wordsFrom = wordsFrom;
    this.#rent = NO_RENT;
    this.#mustFold = false;
  }

  #foldIfDue(cold: boolean): void {
    const rewrite = rewriteCost(this.options.price);
    const cut = tailStart(this.#blocks, this.#profile.tail);
    const size = sizeOf(this.#parts);
    if (cut <= this.#end || (rewrite > 0 && size < WHOLE_BELOW)) return;
    const offers = this.#offers(cut, size);
    const { full, partial } = offers;
    this.#rent = rentAfter(this.#rent, full, partial, this.options.betweenTurns ? TURN_LENGTH : 1);
    const due = dueFold(this.#rent, offers, { rewrite, patience: this.#profile.patience });
    if (due === "full" || (cold && full.saved > size / 2)) this.#foldAll();
    else if (due && partial) {
      this.#layers.push(partial.draft.write(this.#layers));
      this.#rent = { ...this.#rent, partial: 0 };
    }
  }

  /** What each kind of fold would do with the blocks before `cut`. */
  #offers(cut: number, size: number) {
    const old = this.#blocks.slice(0, cut);
    const tail = sizeOf(this.#blocks.slice(cut));
    // The newest step is in no cache yet, so a fold adds nothing to its cost.
    const cachedTail = tail - (this.#blocks.findLast(isStep)?.tokens ?? 0);
    const offer = (below: Layer[], cachedTo: number) => {
      const top = below.at(-1);
      const span = {
        from: (top?.span.to ?? 0) + 1,
        to: old.at(-1)?.last ?? 0,
        room: this.#room - tail - sizeOf(below),
      };
      const draft = new Draft(old, top?.end ?? 0, span, this.#profile);
      const unmoved = sizeOf(draft.kept.filter((block) => block.last <= cachedTo));
      const saved = Math.max(0, size - tail - sizeOf(below) - draft.tokens);
      return { draft, saved, rewritten: draft.tokens - unmoved + cachedTail };
    };
    const [bottom] = this.#layers;
    return {
      full: offer([], bottom?.span.to ?? old.find(isStep)?.first ?? 0),
      partial: bottom && !this.options.betweenTurns ? offer(this.#layers, 0) : null,
    };
  }
}
