import type { Recorded } from "../core/events.ts";
import { BlockList, messagesOf, sizeOf } from "./blocks.ts";
import { type Folded, fold } from "./fold.ts";
import { roomIn } from "./model.ts";
import { PROFILES } from "./profiles.ts";
import type { FoldOptions } from "./types.ts";

/** A history smaller than this goes to a thread whole. */
const WHOLE_BELOW = 8000;

/** What a thread that has not seen `events` is given. */
export function handoff(events: Recorded[], options: FoldOptions): Folded {
  const list = new BlockList();
  for (const event of events) list.add(event);
  const blocks = list.close();
  const tokens = sizeOf(blocks);
  const room = roomIn(options.window);
  if (tokens >= Math.min(WHOLE_BELOW, room)) return fold(blocks, PROFILES[options.profile], room);
  return { messages: messagesOf(blocks), tokens, foldedSteps: 0, wordsCut: false };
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
  const { tail, gist, names } = PROFILES[options.profile];
  return Math.min(wordTokens + turns * gist + tail.tokens + names, allTokens, roomIn(options.window));
}
