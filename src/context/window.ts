import { type Block, isFixed, isPrompt, isStep, sizeOf } from "./blocks.ts";
import type { Profile } from "./profiles.ts";
import { bothEnds } from "./tokens.ts";
import { FETCH_TOOL } from "./types.ts";

const UNKNOWN_WINDOW = 128_000;
const MOST_RESERVED = 48_000;

/** Enough for a fold's note with nothing in it but the range. */
export const BARE_NOTE = 100;

/** The tokens that history may fill. The rest of the window is for the runtime's own prompt and the reply. */
export function roomIn(window: number | null): number {
  const size = window ?? UNKNOWN_WINDOW;
  return Math.floor(size - Math.min(size / 4, MOST_RESERVED));
}

/** Where the blocks that stay whole begin. */
export function tailStart(blocks: Block[], tail: Profile["tail"], room = Number.POSITIVE_INFINITY): number {
  const newest = blocks.findLast(isStep);
  let steps = 0;
  let tokens = 0;
  const lastFolded = blocks.findLastIndex((block) => {
    if (isFixed(block)) return false;
    tokens += block.tokens;
    if (!isStep(block) || tokens > room) return tokens > room;
    // A closing answer comes on top of the steps that led to it.
    if (block !== newest || block.kind !== "answer") steps += 1;
    return steps > tail.most || (steps > tail.least && tokens > tail.tokens);
  });
  return lastFolded + 1;
}

export interface Fitted {
  blocks: Block[];
  /** Where the tail begins. What lies before it can be folded into the room that the tail leaves. */
  cut: number;
  /** If the user's words alone overflow: the event from which they are kept. Otherwise 0. */
  wordsFrom: number;
}

/** Gives up as little as lets a fold fit in `room`: first steps, and only then the user's oldest words. */
export function fit(all: Block[], tail: Profile["tail"], room: number): Fitted {
  const leftBy = (blocks: Block[]) => room - BARE_NOTE - sizeOf(blocks.filter(isFixed));
  const { blocks, wordsFrom } =
    leftBy(all) < 0 ? newestWords(all, room - BARE_NOTE) : { blocks: [...all], wordsFrom: 0 };
  const left = leftBy(blocks);
  const latest = blocks.findLastIndex(isStep);
  const step = blocks[latest];
  if (step && step.tokens > left) blocks[latest] = shortened(step, left * 0.75);
  return { blocks, cut: tailStart(blocks, tail, left), wordsFrom };
}

/** Keeps the live prompt, and older words up to half of the room, so that the turn has space to work. */
function newestWords(all: Block[], room: number): Omit<Fitted, "cut"> {
  const live = all.findLast(isPrompt);
  const free = room - sizeOf(all.filter((block) => block.kind === "pinned"));
  const prompt = live && live.tokens > free ? shortened(live, free * 0.75) : live;
  let tokens = prompt?.tokens ?? 0;
  const lastCut = all.findLast((block) => {
    if (block.kind !== "words" || block === live) return false;
    tokens += block.tokens;
    return tokens > free / 2;
  });
  const wordsFrom = (lastCut?.last ?? 0) + 1;
  const blocks = all.flatMap((block) => {
    if (block === live) return prompt ?? [];
    return block.kind === "pinned" || block.first >= wordsFrom ? block : [];
  });
  return { blocks, wordsFrom };
}

/** `block` with the middle taken out of each long text. */
function shortened(block: Block, tokens: number): Block {
  const gap = `\n[Cut to fit. ${FETCH_TOOL} has all of steps ${block.first}–${block.last}.]\n`;
  const share = Math.max(0, tokens) / block.messages.length;
  return block.with(
    block.messages.map((message) => ({ ...message, text: bothEnds(message.text, share, gap) })),
  );
}
