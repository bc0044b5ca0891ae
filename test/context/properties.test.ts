import fc from "fast-check";
import { expect, test } from "vitest";
import { Conversation } from "../../src/context/conversation.ts";
import { handoff } from "../../src/context/handoff.ts";
import { tokensOf } from "../../src/context/tokens.ts";
import { roomIn } from "../../src/context/window.ts";
import { anyHistory, anyOptions, textOf } from "./histories.ts";

/** Everything that would be sent for a history: to a new thread, and by the native loop after each input. */
function sendings(events, options) {
  const conversation = new Conversation(options);
  const sent = events.flatMap((event) => {
    conversation.add(event);
    if (event.type !== "prompt" && event.type !== "tool.result") return [];
    const messages = conversation.request(0);
    return { messages, wordsCut: conversation.wordsCut, past: events.slice(0, event.seq) };
  });
  return [...sent, { ...handoff(events, options), past: events }];
}

const always = (check) =>
  fc.assert(
    fc.property(anyHistory, anyOptions, (events, options) => {
      for (const sent of sendings(events, options)) check(sent, options);
    }),
    { seed: 1, numRuns: 100 },
  );

test("each call has an id of its own, and is followed at once by its result", () =>
  always(({ messages }) => {
    const expected = messages
      .filter(({ role }) => role !== "tool")
      .flatMap(({ role, toolCalls = [] }) => [role, ...toolCalls.map(({ id }) => `#${id}`)]);
    expect(messages.map(({ role, callId }) => (role === "tool" ? `#${callId}` : role))).toEqual(expected);
    const ids = expected.filter((entry) => entry.startsWith("#"));
    expect(new Set(ids).size).toBe(ids.length);
  }));

test("the user's words are all there, in order, unless they overflow the window", () =>
  always(({ messages, wordsCut, past }, { window }) => {
    const typed = past.filter(({ type }) => type === "prompt").map(({ text }) => ({ role: "user", text }));
    const sent = messages.filter(({ role }) => role === "user");
    const notes = past.filter(({ type }) => type === "note" || type === "turn.ended");
    if (wordsCut) expect(tokensOf(typed) + 30 * notes.length + 100).toBeGreaterThan(roomIn(window));
    else expect(sent).toEqual(typed);
    expect(sent.at(-1)?.text.slice(0, 10)).toBe(typed.at(-1)?.text.slice(0, 10));
  }));

test("a request fits the window, and holds no broken character", () =>
  always(({ messages }, { window }) => {
    expect(tokensOf(messages)).toBeLessThanOrEqual(roomIn(window));
    expect(textOf(messages).isWellFormed()).toBe(true);
  }));

test("a step is there whole, or within a range that a marker names", () =>
  always(({ messages, past }) => {
    const whole = textOf(messages);
    const ranges = [...whole.matchAll(/steps (\d+)–(\d+)/gi)].map((match) => match.slice(1).map(Number));
    for (const { seq, type, text, output = text } of past) {
      if (type === "note" || !output?.trim() || whole.includes(output)) continue;
      expect(ranges.some(([from, to]) => from <= seq && seq <= to)).toBe(true);
    }
  }));

test("the same history gives the same requests, and is left as it was", () =>
  fc.assert(
    fc.property(anyHistory, anyOptions, (events, options) => {
      const copy = structuredClone(events);
      const requests = (history) =>
        JSON.stringify(sendings(history, options).map(({ messages }) => messages));
      expect(requests(events) === requests(copy)).toBe(true);
      expect(events).toEqual(copy);
    }),
    { seed: 2, numRuns: 40 },
  ));
