import type { Message } from "../core/messages.ts";
import { type Block, isFixed, isPrompt, isStep, messagesOf, sizeOf } from "./blocks.ts";
import { type Digest, digestNote } from "./digest.ts";
import type { Profile } from "./profiles.ts";
import { opening, tokensOf } from "./tokens.ts";
import { HORIZON } from "./types.ts";
import { BARE_NOTE } from "./window.ts";
import { workingSet } from "./working-set.ts";

/** The index of names takes no more than this share of the steps that it stands for. */
const NAMES_SHARE = 0.05;
/** The latest answer is often what the next prompt speaks of, so it keeps this many gists' worth. */
const LATEST_ANSWER = 6;
/** For estimates: what merging leaves of the excerpts, and the tokens in a line of the trail. */
const MERGED_SHARE = 0.8;
const TRAIL_LINE = 20;

/** The events `from` to `to`, to be folded into `room` tokens. With the record, this fixes a layer. */
export interface Span {
  from: number;
  to: number;
  room: number;
}

/** A folded span: the user's words, the gist of each answer, then one note for the rest. */
export interface Layer {
  span: Span;
  /** How many blocks it and the layers before it cover. */
  end: number;
  messages: Message[];
  tokens: number;
}

/** A layer that is chosen but not written, which is cheap enough to weigh before every request. */
export class Draft {
  readonly kept: Block[];
  readonly #digest: Digest;

  /** Folds `blocks` from the index `start` on. Those before it only show what the session has been doing. */
  constructor(
    private readonly blocks: Block[],
    start: number,
    private readonly span: Span,
    profile: Profile,
  ) {
    const { from, to, room } = span;
    const inSight = blocks.slice(blocks.findLastIndex((block) => block.first <= to - HORIZON) + 1);
    const recent = inSight.filter((block) => block.first >= from);
    const names = Math.min(
      start > 0 ? profile.names / 3 : profile.names,
      sizeOf(recent.filter(isStep)) * NAMES_SHARE,
    );
    this.kept = remains(blocks.slice(start), profile.gist, room - BARE_NOTE);
    this.#digest = {
      from,
      to,
      recent,
      excerpts: workingSet(inSight, from, profile.reach),
      trail: profile.trail,
      names,
    };
  }

  get tokens(): number {
    const { excerpts, names, trail, recent } = this.#digest;
    return (
      sizeOf(this.kept) +
      sizeOf(excerpts) * MERGED_SHARE +
      names +
      (2 + Math.min(trail, recent.length)) * TRAIL_LINE
    );
  }

  write(below: Layer[]): Layer {
    const kept = messagesOf(this.kept);
    const note = digestNote(
      this.#digest,
      [...messagesOf(below), ...kept],
      this.span.room - sizeOf(this.kept),
    );
    const messages = [...kept, note];
    return { span: this.span, end: this.blocks.length, messages, tokens: tokensOf(messages) };
  }
}

/** The user's words, and in half of the room that they leave, this turn's asides and the newest gists. */
function remains(blocks: Block[], gist: number, room: number): Block[] {
  let left = (room - sizeOf(blocks.filter(isFixed))) / 2;
  let prompts = 0;
  let answers = 0;
  const kept: Block[] = [];
  for (const block of blocks.toReversed()) {
    if (isPrompt(block)) prompts += 1;
    if (isFixed(block)) kept.push(block);
    else if (left > 0 && (block.kind === "answer" || (block.kind === "aside" && prompts < 2))) {
      const short = block.kind === "aside" ? block : gistOf(block, answers++ ? gist : gist * LATEST_ANSWER);
      left -= short.tokens;
      if (left >= 0) kept.push(short);
    }
  }
  return kept.reverse();
}

function gistOf(answer: Block, tokens: number): Block {
  const text = opening(answer.messages[0]?.text ?? "", tokens, `… [step ${answer.first}]`);
  return answer.with([{ role: "assistant", text, toolCalls: [] }]);
}
