import type { Message } from "../core/messages.ts";
import { type Block, isStep } from "./blocks.ts";
import { stringsIn } from "./inputs.ts";
import { remembered } from "./remembered.ts";
import { leading } from "./tokens.ts";

const WORD = /\w+(?:-\w+)*(?:\.[a-z]{1,5}\b)?/g;
/** What sets an identifier, a file name or an id apart from prose, which a model can guess. */
const SPECIFIC = /[a-z][A-Z]|[a-zA-Z][\d_.-]|[\d_][a-zA-Z]/;

export const namesIn = remembered((message: Message) => {
  const inputs =
    message.role === "assistant" ? message.toolCalls.flatMap(({ input }) => stringsIn(input)) : [];
  const words = [message.text, ...inputs].join("\n").match(WORD) ?? [];
  return [...new Set(words.filter((word) => word.length > 5 && word.length < 100 && SPECIFIC.test(word)))];
});

/**
 * The names in `blocks` that `shown` lacks, in `tokens`, best first. A name counts for more when the agent
 * used it, when that was lately, and when it did not stand among many.
 */
export function nameIndex(blocks: Block[], shown: Message[], tokens: number): string[] {
  const worth = new Map<string, number>();
  for (const [age, step] of blocks.filter(isStep).reverse().entries()) {
    for (const message of step.messages) {
      const names = namesIn(message);
      const weight = (message.role === "assistant" ? 6 : 1) / (age + 6) / Math.sqrt(names.length + 5);
      for (const name of names) worth.set(name, (worth.get(name) ?? 0) + weight / name.length);
    }
  }
  for (const message of shown) for (const name of namesIn(message)) worth.delete(name);
  const ranked = [...worth].sort(([, a], [, b]) => b - a).map(([name]) => name);
  return leading(ranked, tokens);
}
