import { mark } from "../core/marks.ts";
import type { Message } from "../core/messages.ts";

const PREFACE =
  "This is the part of our conversation that you have not seen. It is past: what it asks for was dealt " +
  "with as far as it shows, and its tool calls have already run. The live request follows this block.";

/** Keeps quoted text from passing for the start or end of another message. */
const inert = (text: string) => text.replace(/<(?=\/?past-)/gi, "&lt;");

const quote = (kind: string, text: string) => `<past-${kind}>\n${inert(text)}\n</past-${kind}>`;

function quoted(message: Message): string[] {
  switch (message.role) {
    case "assistant":
      return [
        ...(message.text ? [quote("assistant", message.text)] : []),
        ...message.toolCalls.map(({ name, input }) => quote("tool-call", `${name} ${JSON.stringify(input)}`)),
      ];
    case "tool":
      return [quote(message.isError ? "tool-error" : "tool-result", message.text)];
    default:
      return [quote(message.role, message.text)];
  }
}

/**
 * History as marked text, for a thread that cannot take it in real roles. Notes are marked already and
 * marks do not nest, so each note stands between the blocks of conversation. Empty for no history.
 */
function quoteHistory(history: Message[]): string {
  const blocks: string[] = [];
  let past: string[] = [];
  const closeBlock = () => {
    if (past.length > 0) blocks.push(mark("history", [PREFACE, ...past].join("\n\n")));
    past = [];
  };
  for (const message of history) {
    if (message.role === "note") {
      closeBlock();
      blocks.push(message.text);
    } else past.push(...quoted(message));
  }
  closeBlock();
  return blocks.join("\n\n");
}

/** One user message: the quoted history, then the live request. `withoutMarked` gives the prompt back. */
export const withQuotedHistory = (history: Message[], prompt: string): string =>
  history.length > 0 ? `${quoteHistory(history)}\n\n${prompt}` : prompt;
