import type { Recorded } from "../core/events.ts";
import type { Message } from "../core/messages.ts";
import { BlockList } from "./block-list.ts";
import { type Block, messagesOf, sizeOf } from "./blocks.ts";
import { foldAll } from "./fold.ts";
import { PROFILES, withLongTail } from "./profiles.ts";
import { type FoldOptions, WHOLE_BELOW } from "./types.ts";
import { roomIn } from "./window.ts";

export interface Handoff {
  messages: Message[];
  tokens: number;
  /** The events that were folded, if any were. */
  folded: { from: number; to: number } | null;
  /** The user's words alone overflowed the window, so the oldest of them were folded too. */
  wordsCut: boolean;
}

/**
 * What a thread that has not seen `events` is given. They are `abridged` if steps beyond the horizon were
 * left out, in which case even a few are folded, so that the thread is told of the rest.
 */
export function handoff(events: Recorded[], options: FoldOptions, abridged = false): Handoff {
  const list = new BlockList();
  for (const event of events) list.add(event);
  const all = list.close();
  const room = roomIn(options.window);
  if (!abridged && isUnder(Math.min(WHOLE_BELOW, room), all))
    return { messages: messagesOf(all), tokens: sizeOf(all), folded: null, wordsCut: false };
  const { layers, blocks, cut, wordsFrom } = foldAll(all, withLongTail(PROFILES[options.profile]), room);
  const parts = [...layers, ...blocks.slice(cut)];
  return {
    messages: messagesOf(parts),
    tokens: sizeOf(parts),
    folded: layers[0]?.span ?? null,
    wordsCut: wordsFrom > 0,
  };
}

function isUnder(tokens: number, blocks: Block[]): boolean {
  let left = tokens;
  return blocks.every((block) => {
    left -= block.tokens;
    return left > 0;
  });
}

/** A session's running totals, in tokens as `textTokens` estimates them. */
export interface HistorySize {
  turns: number;
  /** The user's words. */
  wordTokens: number;
  /** Prompts, replies, calls and results together. */
  allTokens: number;
}

/** About how many tokens `handoff` would send, without reading the history. */
export function foldedSize(options: FoldOptions, { turns, wordTokens, allTokens }: HistorySize): number {
  if (allTokens < WHOLE_BELOW) return allTokens;
  const { tail, longTail, gist, reach, names } = PROFILES[options.profile];
  const steps = longTail + tail.least * 1000 + Math.min(names + reach * 500, allTokens / 10);
  return Math.round(Math.min(wordTokens + turns * gist + steps, allTokens, roomIn(options.window)));
}
