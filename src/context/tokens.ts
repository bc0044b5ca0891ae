import type { Message } from "../core/messages.ts";

const BYTES_PER_TOKEN = 4;
const MESSAGE_OVERHEAD = 4;

/** An estimate. It goes by bytes, not characters, because scripts other than Latin cost more tokens. */
export const textTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

export function tokensOf(messages: Message[]): number {
  let tokens = 0;
  for (const message of messages) {
    tokens += MESSAGE_OVERHEAD + textTokens(message.text);
    if (message.role !== "assistant") continue;
    for (const call of message.toolCalls) tokens += textTokens(call.name + JSON.stringify(call.input));
  }
  return tokens;
}

/** How many characters of `text` come to about `tokens`. */
const lengthOf = (text: string, tokens: number) => Math.floor((text.length * tokens) / textTokens(text));

/** The start of `text`, in about `tokens`, with `ending` if there was more. */
export function opening(text: string, tokens: number, ending = "…"): string {
  if (textTokens(text) <= tokens) return text;
  return text.slice(0, lengthOf(text, tokens)).toWellFormed() + ending;
}

/** Both ends of `text`, in about `tokens`, with `gap` between them. */
export function bothEnds(text: string, tokens: number, gap: string): string {
  if (textTokens(text) <= tokens + textTokens(gap)) return text;
  const half = lengthOf(text, tokens / 2);
  return (text.slice(0, half) + gap + text.slice(text.length - half)).toWellFormed();
}

/** As many of the first `texts` as fit in `tokens`, with a separator after each. */
export function leading(texts: string[], tokens: number): string[] {
  let bytes = tokens * BYTES_PER_TOKEN;
  return texts.filter((text) => {
    bytes -= Buffer.byteLength(text) + 1;
    return bytes >= 0;
  });
}
