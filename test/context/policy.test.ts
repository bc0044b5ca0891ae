import { describe, expect, test } from "vitest";
import { Conversation } from "../../src/context/conversation.ts";
import { foldedSize, handoff } from "../../src/context/handoff.ts";
import {
  BALANCED,
  call,
  ended,
  NO_DISCOUNT,
  noise,
  numbered,
  prompt,
  reply,
  result,
  step,
  textOf,
  times,
  turn,
} from "./histories.ts";

const folded = (...steps) =>
  textOf(handoff(numbered(prompt("Go"), steps, noise(9000), noise(3000)), BALANCED).messages);

describe("a handoff", () => {
  test("is whole under 8k tokens", () => {
    const { messages, folded } = handoff(
      numbered(
        turn(
          "Build it",
          times(7, () => noise(1000)),
          "Built.",
        ),
      ),
      BALANCED,
    );
    expect([messages.length, folded]).toEqual([16, null]);
  });

  test("keeps the gist of each answer, with or without tools, and the last one whole", () => {
    const answer = (index) => `Answer ${index}. ${"More detail. ".repeat(200)}End ${index}.`;
    const events = numbered(times(30, (index) => turn(`Question ${index}`, [], answer(index))));
    const { messages, tokens } = handoff(events, BALANCED);
    const answers = messages.filter(({ role }) => role === "assistant").map(({ text }) => text);
    expect(answers).toEqual(times(30, (index) => expect.stringContaining(`Answer ${index}.`)));
    expect(answers[0]).toMatch(/… \[step 3\]$/);
    expect(answers.at(-1)).toBe(answer(29));
    expect(foldedSize(BALANCED, { turns: 30, wordTokens: 90, allTokens: 19_700 }) / tokens).toBeCloseTo(
      1.3,
      0,
    );
  });

  test("groups parallel calls, and tells of a turn that was cut short", () => {
    const events = numbered(
      prompt("Go"),
      reply("Both."),
      call("a"),
      call("b"),
      result("b", "B"),
      ended("interrupted"),
    );
    expect(handoff(events, BALANCED).messages).toMatchObject([
      { role: "user" },
      { role: "assistant", text: "Both.", toolCalls: [{ id: "a" }, { id: "b" }] },
      { callId: "a", isError: true, text: expect.stringContaining("No result") },
      { callId: "b", text: "B" },
      { role: "note", text: expect.stringContaining("interrupted") },
    ]);
  });

  test.each([
    ["Edit", { file_path: "a.ts", old_string: "let old", new_string: "let fresh" }],
    ["MultiEdit", { file_path: "a.ts", edits: [{ old_string: "let old", new_string: "let fresh" }] }],
    ["edit", { path: "a.ts", edits: [{ oldText: "let old", newText: "let fresh" }] }],
    ["edit", { path: "a.ts", old_text: "let old", new_text: "let fresh" }],
    [
      "apply_patch",
      { input: "*** Begin Patch\n*** Update File: a.ts\n@@\n-let old\n+let fresh\n*** End Patch" },
    ],
  ])("shows a file as it is after %s", (name, input) => {
    const text = folded(step("Read", { file_path: "a.ts" }, "  1→let kept\n  2→let old"), step(name, input));
    expect(text).toMatch(/--- a\.ts\n(…\n)?let fresh\n…\nlet kept\n/);
    expect(text).not.toContain("let old");
  });

  test("shows nothing of a file from before it was written anew", () => {
    const text = folded(
      step("read", { path: "a" }, "let old"),
      step("write", { path: "a", content: "let fresh" }),
    );
    expect([text.includes("let old"), text.includes("let fresh")]).toEqual([false, true]);
  });

  test("keeps, of a large file, the passages that the work is about", () => {
    const file = times(900, (index) => `function handler_${index}() { return ${index}; }`).join("\n");
    const text = folded(step("read", { path: "big.js" }, file), reply("The fault is in handler_500."));
    expect(text).toContain("function handler_501() { return 501; }");
    expect(text).not.toContain("return 100;");
  });

  test("lists folded calls, and the names in their output", () => {
    const text = folded(step("exec_command", { cmd: "npm test" }, "FAIL parse_config.test.ts"));
    expect(text).toContain("2 exec_command npm test");
    expect(text).toContain("parse_config");
  });
});

describe("a conversation", () => {
  const work = numbered(
    prompt("Go"),
    times(120, (index) => [step("write", { path: `f${index}`, content: `name_${index}` }), noise(900)]),
  );

  /** The requests after each result, and how many of them do not begin with the one before. */
  function play(options, events = work) {
    const conversation = new Conversation(options);
    const requests = events.flatMap((event) => {
      conversation.add(event);
      return event.type === "tool.result" ? [conversation.request(0)] : [];
    });
    const folds = requests.filter((request, index) =>
      requests[index - 1]?.some((sent, at) => sent !== request[at]),
    );
    return { conversation, requests, folds: folds.length };
  }

  test("only appends between folds, which are rare with a cache and constant without", () => {
    expect(play(BALANCED).folds).toBeGreaterThan(5);
    expect(play(BALANCED).folds).toBeLessThan(40);
    const plain = numbered(
      prompt("Go"),
      times(100, () => noise(1500)),
    );
    expect(play({ ...BALANCED, price: NO_DISCOUNT }, plain).folds).toBe(99);
  });

  test("folds at once when the cache has gone cold", () => {
    const requestAt = (now) => {
      const conversation = new Conversation({ ...BALANCED, profile: "careful" });
      conversation.request(0);
      for (const event of work.slice(0, 81)) conversation.add(event);
      return textOf(conversation.request(now));
    };
    expect(requestAt(60_000)).not.toContain("folded");
    expect(requestAt(600_000)).toContain("folded");
  });

  test("is the same when rebuilt from the record and its state", () => {
    for (const length of [101, 201, 301, 481]) {
      const events = work.slice(0, length);
      const { conversation, requests } = play(BALANCED, events);
      const rebuilt = new Conversation(BALANCED);
      for (const event of events) rebuilt.add(event);
      rebuilt.restore(JSON.parse(JSON.stringify(conversation.state)));
      expect(rebuilt.request(0)).toEqual(requests.at(-1));
    }
  });

  test("keeps a pinned note for good, and any other for its turn", () => {
    const conversation = new Conversation({ ...BALANCED, price: NO_DISCOUNT });
    conversation.insert({ role: "note", text: "a rule" }, { pinned: true });
    conversation.insert({ role: "note", text: "a recall" }, { pinned: false });
    const events = numbered(
      times(2, () =>
        turn(
          "Go",
          times(9, () => noise(2000)),
          "Done.",
        ),
      ),
    );
    const after = (some) => {
      for (const event of some) conversation.add(event);
      return textOf(conversation.request(0));
    };
    expect(after(events.slice(0, 20))).toMatch(/a rule\na recall\nGo/);
    expect(after(events.slice(20))).toMatch(/a rule\nGo/);
  });
});
