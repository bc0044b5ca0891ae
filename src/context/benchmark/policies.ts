import type { Prompt, Step } from "../../core/events.ts";
import type { Message } from "../../core/messages.ts";
import type { FoldProfile } from "../../core/options.ts";
import { Conversation } from "../conversation.ts";
import type { Policy, PolicyName } from "./types.ts";

const NO_DISCOUNT = { input: 1, cacheRead: 1, cacheWrite: 1, output: 1 };
const STUB = "[Earlier tool result removed to save space in context.]";

export const POLICIES: Record<PolicyName, (cache: boolean) => Policy> = {
  replay,
  "keep-5": keepFive,
  careful: (cache) => folding("careful", cache),
  balanced: (cache) => folding("balanced", cache),
  lean: (cache) => folding("lean", cache),
  "between-turns": (cache) => folding("balanced", cache, true),
};

function replay(): Policy {
  const history: Message[] = [];
  return { add: (message) => history.push(message), request: () => history };
}

/** The published method: a stub in place of every long tool result but the last five. */
function keepFive(): Policy {
  const history: Message[] = [];
  const results: number[] = [];
  return {
    add(message) {
      history.push(message);
      if (message.role !== "tool") return;
      results.push(history.length - 1);
      const sixthLast = results.at(-6) ?? -1;
      const old = history[sixthLast];
      if (old && old.text.length > 200) history[sixthLast] = { ...old, text: STUB };
    },
    request: () => history,
  };
}

/** The shipped folding code, told of each message as the events that a session would record. */
function folding(profile: FoldProfile, cache: boolean, betweenTurns = false): Policy {
  const conversation = new Conversation({
    profile,
    price: cache ? null : NO_DISCOUNT,
    window: null,
    betweenTurns,
  });
  let seq = 0;
  return {
    add(message) {
      if (message.role === "system" || message.role === "note")
        conversation.insert(message, { pinned: true });
      else
        for (const event of eventsOf(message))
          conversation.add({ ...event, seq: ++seq, turn: 1, at: message.at });
    },
    request: (now) => conversation.request(now),
  };
}

function eventsOf(message: Message): (Prompt | Step)[] {
  const { text } = message;
  if (message.role === "tool")
    return [{ type: "tool.result", id: message.callId, output: text, isError: message.isError }];
  if (message.role !== "assistant") return [{ type: "prompt", text }];
  return [
    { type: "reply", text },
    ...message.toolCalls.map((call) => ({ type: "tool.call" as const, ...call })),
  ];
}
