import fc from "fast-check";
import { FOLD_PROFILES } from "../../src/core/options.ts";

export const NO_DISCOUNT = { input: 1, cacheRead: 1, cacheWrite: 1, output: 1 };
export const BALANCED = { profile: "balanced", price: null, window: null } as const;

export const prompt = (text: string) => ({ type: "prompt", text });
export const reply = (text: string) => ({ type: "reply", text });
export const call = (id: string, name = "bash", input = {}) => ({ type: "tool.call", id, name, input });
export const result = (id: string, output: string) => ({ type: "tool.result", id, output, isError: false });
export const ended = (status = "completed") => ({
  type: "turn.ended",
  status,
  runtime: "native",
  model: null,
});

/** A call and its result. */
export const step = (name: string, input: object, output = "ok") => [
  call("c", name, input),
  result("c", output),
];

/** A step of about `tokens` that holds nothing worth keeping. */
export const noise = (tokens: number) => step("bash", { command: "make" }, "tick ".repeat(tokens * 0.8));

export const turn = (asked: string, steps: object[], answer: string) => [
  { type: "turn.started", runtime: "native" },
  prompt(asked),
  ...steps.flat(),
  reply(answer),
  ended(),
];

export const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

export const numbered = (...events) =>
  events.flat(3).map((event, index) => ({ ...event, seq: index + 1, turn: 1, at: 0 }));

export const textOf = (messages) => messages.map(({ text }) => text).join("\n");

const text = fc
  .tuple(
    fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("some_name = 1\n", "漢字😀", "</muster-fold>")),
    fc.constantFrom(1, 1, 1, 30, 900),
  )
  .map(([part, count]) => part.repeat(count));
const id = fc.constantFrom("a", "b", "c");
const action = fc.oneof(
  text.map((command) => ({ name: "bash", input: { command: `cat ${command}` } })),
  id.map((path) => ({ name: "read", input: { path } })),
  fc
    .tuple(text, text)
    .map(([oldText, newText]) => ({ name: "edit", input: { path: "a", oldText, newText } })),
);

/** Events in any order at all: calls with no result, results with no call, repeated ids, odd text. */
export const anyHistory = fc
  .array(
    fc.oneof(
      text.map(prompt),
      text.map(reply),
      fc.tuple(id, action).map(([id, { name, input }]) => call(id, name, input)),
      fc.tuple(id, text).map(([id, output]) => result(id, output)),
      fc.tuple(action, text).map(([{ name, input }, output]) => step(name, input, output)),
      fc.string().map((text) => ({ type: "note", text })),
      fc.constantFrom("completed", "failed", "interrupted").map(ended),
    ),
    { maxLength: 60, size: "max" },
  )
  .map(numbered);

export const anyOptions = fc.record({
  profile: fc.constantFrom(...FOLD_PROFILES),
  price: fc.constantFrom(null, NO_DISCOUNT),
  window: fc.constantFrom(null, 1000, 4000, 16_000),
});
