import { mark } from "../core/marks.ts";
import type { Message } from "../core/messages.ts";
import { type Block, isStep, messagesOf, sizeOf } from "./blocks.ts";
import type { Profile } from "./profiles.ts";
import { bothEnds, opening, tokensOf } from "./tokens.ts";
import { FETCH_TOOL } from "./types.ts";

export interface Folded {
  messages: Message[];
  tokens: number;
  foldedSteps: number;
  /** The user's words alone overflowed the window, so the oldest of them were folded too. */
  wordsCut: boolean;
}

const marker = (text: string): Message => ({ role: "note", text: mark("fold", text) });

export function fold(blocks: Block[], profile: Profile, room: number): Folded {
  const start = tailStart(blocks, profile.tail);
  const old = blocks.slice(0, start);
  const steps = old.filter(isStep);
  let messages = old.flatMap((block): Message[] => {
    if (block.kind === "words") return block.messages;
    if (block.kind !== "answer") return [];
    return [{ role: "assistant", text: opening(block.messages[0]?.text ?? "", profile.gist), toolCalls: [] }];
  });
  const range = `Steps ${steps[0]?.first}–${steps.at(-1)?.last} are folded. ${FETCH_TOOL} reads them.`;
  if (steps.length > 0) messages.push(marker(range));
  messages.push(...messagesOf(blocks.slice(start)));
  if (tokensOf(messages) <= room)
    return { messages, tokens: tokensOf(messages), foldedSteps: steps.length, wordsCut: false };
  const words = blocks.filter((block) => block.kind === "words");
  let size = sizeOf(words);
  const wordsCut = size > room;
  while (size > room && words.length > 1) size -= words.shift()?.tokens ?? 0;
  messages = messagesOf(words).map((message) => ({ ...message, text: bothEnds(message.text, room, "…") }));
  messages.unshift(marker(`Steps up to ${blocks.at(-1)?.last} are folded. ${FETCH_TOOL} reads them.`));
  return { messages, tokens: tokensOf(messages), foldedSteps: blocks.filter(isStep).length, wordsCut };
}

function tailStart(blocks: Block[], tail: Profile["tail"]): number {
  let steps = 0;
  let tokens = 0;
  const lastFolded = blocks.findLastIndex((block) => {
    if (!isStep(block)) return false;
    steps += 1;
    tokens += block.tokens;
    return steps > tail.most || (steps > tail.least && tokens > tail.tokens);
  });
  return lastFolded + 1;
}
