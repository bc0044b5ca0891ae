import type { Message } from "../../core/messages.ts";
import { heldIn, type Needs, plainText } from "./needs.ts";

/** What the scores need to know of a message. Equal messages have the same reading. */
export interface Reading extends Needs {
  tokens: number;
  plain: string;
}

/** Reads each distinct message once, however many requests and policies send it. */
export class Reader {
  readonly #byIdentity = new WeakMap<Message, Reading>();
  readonly #byContent = new Map<string, Reading>();

  read = (message: Message): Reading => {
    let reading = this.#byIdentity.get(message);
    if (reading) return reading;
    const calls = message.role === "assistant" ? message.toolCalls : [];
    const text = message.text + calls.map(({ name, input }) => name + JSON.stringify(input)).join("");
    const content = `${message.role}:${text}`;
    const plain = plainText(message);
    reading = this.#byContent.get(content) ?? {
      tokens: Math.ceil(text.length / 4) + 4,
      plain,
      ...heldIn(plain),
    };
    this.#byContent.set(content, reading);
    this.#byIdentity.set(message, reading);
    return reading;
  };
}
