import type { AssistantMessage, Message } from "../../core/messages.ts";

/** What a tool call takes from earlier messages, or what a message has to give. */
export interface Needs {
  names: Set<string>;
  anchors: Set<string>;
}

const EXTENSIONS =
  "tsx?|jsx?|mjs|cjs|jsonl?|go|py|rs|rb|java|exs?|heex|cpp|[ch]|sh|sql|css|html|md|ya?ml|toml|txt";
const WORD = new RegExp(String.raw`\w+(?:-\w+)*(?:\.(?:${EXTENSIONS})\b)?`, "g");
const LINE_PREFIX = /^\s*(?:\d+[→\t:-]|[^\s:]+:\d+:)?[\s+-]*/;

const isName = (word: string) =>
  word.length >= 6 && word.length <= 80 && /[a-z]/i.test(word) && /[_.\d-]|[a-z][A-Z]/.test(word);

const namesIn = (texts: string[]) => new Set(texts.flatMap((text) => text.match(WORD) ?? []).filter(isName));

const linesIn = (texts: string[]) =>
  new Set(
    texts
      .flatMap((text) => text.split("\n"))
      .map((line) => line.replace(LINE_PREFIX, "").trimEnd())
      .filter((line) => line.length >= 20),
  );

/** Every string in a tool's input, with the key that holds it. */
function stringsOf(value: unknown, key = ""): { key: string; text: string }[] {
  if (typeof value === "string") return [{ key, text: value }];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => stringsOf(inner, key));
}

function textToMatch({ name, input }: AssistantMessage["toolCalls"][number]): string[] {
  return stringsOf(input).flatMap(({ key, text }) => {
    if (name === "apply_patch") return text.split("\n").filter((line) => /^[ -]/.test(line));
    return key === "old_string" || key === "oldText" ? [text] : [];
  });
}

const inputsOf = (message: Message) =>
  message.role === "assistant"
    ? message.toolCalls.flatMap(({ input }) => stringsOf(input).map(({ text }) => text))
    : [];

export const needsOf = (call: AssistantMessage): Needs => ({
  names: namesIn(inputsOf(call)),
  anchors: linesIn(call.toolCalls.flatMap(textToMatch)),
});

/** A message's text and the strings in its tool calls. */
export const plainText = (message: Message): string => [message.text, ...inputsOf(message)].join("\n");

export const heldIn = (text: string): Needs => ({ names: namesIn([text]), anchors: linesIn([text]) });
