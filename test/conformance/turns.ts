import { expect, test } from "vitest";
import { mark } from "../../src/core/marks.ts";
import { call, gate, read, run, say, think, together, write } from "../support/world.ts";
import { capabilitiesOf, expectCompleted, mentions, type Subject, setUp } from "./subject.ts";

const HISTORY = [
  { role: "user", text: "OLD-PROMPT" },
  {
    role: "assistant",
    text: "OLD-REMARK",
    toolCalls: [{ id: "c1", name: "bash", input: { command: "OLD-CALL" } }],
  },
  { role: "tool", callId: "c1", text: "OLD-RESULT", isError: false },
  { role: "assistant", text: "OLD-REPLY", toolCalls: [] },
  { role: "note", text: mark("note", "OLD-NOTE") },
];
const SEEDED = ["OLD-PROMPT", "OLD-REMARK", "OLD-CALL", "OLD-RESULT", "OLD-REPLY", "OLD-NOTE", "LIVE-ONE"];

const recallTool = (inputs: unknown[]) => ({
  name: "recall",
  description: "Searches what is remembered.",
  inputSchema: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
  readOnly: true,
  async call(input) {
    inputs.push(input);
    return { text: `found ${input.query}`, isError: false };
  },
});

export function turnRows(subject: Subject) {
  const can = capabilitiesOf(subject);

  test("answers a prompt, under Muster's instructions", async () => {
    const { world, model, turn } = await setUp(subject);
    model.script(say("Hello ", "there."));
    const first = await turn("Say hello", { instructions: "STANDING-ORDER" });

    expectCompleted(first);
    expect(first.replies).toEqual(["Hello there."]);
    expect(first.of("accepted")).toHaveLength(1);
    expect(first.resume !== null).toBe(can.thread);
    expect(model.requests).toHaveLength(1);
    expect(model.last.prompt).toBe("Say hello");
    expect(mentions(model.last, ["STANDING-ORDER"])).toHaveLength(1);
    await expect.poll(() => world.processes()).toEqual([]);
    expect(world.git("status", "--porcelain")).toBe("");
  });

  if (can.deltas)
    test("streams text before the reply is whole", async () => {
      const { model, connect } = await setUp(subject);
      const rest = gate();
      model.script(say("First line\n", rest.opened, "and the rest."));
      const turn = connect().start("Go");

      expect(await turn.event("text.delta")).toMatchObject({ text: "First line\n" });
      rest.open();
      await turn.done;
      expect(turn.of("text.delta").reduce((all, { text }) => all + text, "")).toBe(
        "First line\nand the rest.",
      );
    });

  test("reports each tool step", async () => {
    const { model, turn } = await setUp(subject);
    model.script(together(say("Adding."), run("echo $((6 * 7))")), run("echo broken; exit 3"), say("Done."));
    const first = await turn("Add up");

    expectCompleted(first);
    const [good, bad] = first.of("tool.call");
    expect(JSON.stringify(good.input)).toContain("6 * 7");
    expect(first.events.filter(({ type }) => type === "reply" || type.startsWith("tool."))).toMatchObject([
      { type: "reply", text: "Adding." },
      { type: "tool.call" },
      { type: "tool.result", id: good.id, output: expect.stringContaining("42"), isError: false },
      { type: "tool.call" },
      { type: "tool.result", id: bad.id, output: expect.stringContaining("broken"), isError: true },
      { type: "reply", text: "Done." },
    ]);
    expect(model.last.results).toEqual([expect.stringContaining("42"), expect.stringContaining("broken")]);
  });

  test("pairs the results of two calls in one response", async () => {
    const { world, model, turn } = await setUp(subject);
    model.script(
      together(read(`${world.repo}/README.md`), write(`${world.repo}/new.txt`, "fresh\n")),
      say("Both."),
    );
    const first = await turn("Do two things");

    const ids = (type) => first.of(type).map(({ id }) => id);
    expect(new Set(ids("tool.call")).size).toBe(2);
    expect(ids("tool.result").sort()).toEqual(ids("tool.call").sort());
    expect(model.last.results.join()).toContain("# Sample");
    expect(world.read("new.txt")).toBe("fresh\n");
  });

  test("offers Muster's tools, on a later connection too", async () => {
    const { model, turn } = await setUp(subject);
    const inputs = [];
    const options = { tools: [recallTool(inputs)], access: "read-only" };
    model.script(
      call("recall", { query: "ports" }),
      say("One."),
      call("recall", { query: "keys" }),
      say("Two."),
    );
    const first = await turn("Look it up", options);
    await turn("And again", { ...options, resume: first.resume });

    expect(inputs).toEqual([{ query: "ports" }, { query: "keys" }]);
    expect(first.of("tool.call")).toMatchObject([{ name: "mcp__muster__recall", input: { query: "ports" } }]);
    expect(first.of("tool.result")).toMatchObject([{ output: "found ports", isError: false }]);
    expect(model.last.results.at(-1)).toContain("found keys");
  });

  test("gives history to the model once, in order, before the prompt", async () => {
    const { model, turn } = await setUp(subject);
    const first = await turn("LIVE-ONE", { history: HISTORY });
    expect(mentions(model.last, SEEDED)).toEqual(SEEDED);
    expect(model.last.prompt).toMatch(/LIVE-ONE$/);
    expect(first.replies).toEqual(["Done."]);

    const missed = [
      { role: "user", text: "MISSED-PROMPT" },
      { role: "assistant", text: "MISSED-REPLY", toolCalls: [] },
    ];
    await turn("LIVE-TWO", { history: missed, resume: first.resume });
    const all = [...SEEDED, "MISSED-PROMPT", "MISSED-REPLY", "LIVE-TWO"];
    expect(mentions(model.last, all)).toEqual(all);

    if (!can.realRoles) return;
    const roleOf = (word) => model.last.items.find(({ text }) => text.includes(word)).role;
    expect(SEEDED.slice(0, 5).map(roleOf)).toEqual(["user", "assistant", "call", "result", "assistant"]);
    expect(roleOf("MISSED-REPLY")).toBe("assistant");
  });

  test("keeps the conversation, warm and after a resume, and counts what the model bills", async () => {
    const { model, connect, turn } = await setUp(subject);
    model.script(together(think("Look first."), run("true")), say("REPLY-1"), say("REPLY-2"), say("REPLY-3"));
    const warm = connect();
    const turns = [await warm.run("PROMPT-1"), await warm.run("PROMPT-2")];
    await warm.close();
    turns.push(await turn("PROMPT-3", { resume: turns[1].resume }));

    turns.forEach(expectCompleted);
    expect(turns.map(({ replies }) => replies)).toEqual([["REPLY-1"], ["REPLY-2"], ["REPLY-3"]]);
    expect(new Set(turns.map(({ resume }) => resume?.id)).size).toBe(1);
    const said = ["PROMPT-1", "REPLY-1", "PROMPT-2", "REPLY-2", "PROMPT-3"];
    expect(mentions(model.last, said)).toEqual(said);

    const [a, b, c, d] = model.requests;
    expect(turns.map(({ usage }) => usage)).toEqual([[a, b], [c], [d]].map((own) => model.bill(own)));
    expect(turns[0].of("usage")).toHaveLength(2);
    for (const report of turns[0].of("usage")) expect(report.model).toContain(a.model);
    expect(d.charge.cacheRead, "a resume keeps the cached prefix").toBeGreaterThan(0);
  });

  test("passes odd prompts on as text", async () => {
    const { world, model, connect } = await setUp(subject);
    world.write("private.txt", "NEVER-INLINED\n");
    const connection = connect();
    for (const prompt of [
      "--help",
      "-",
      "/clear",
      "/compact now",
      "!ls",
      `@${world.repo}/private.txt`,
      "line\u2028separator\u2029and\0nul, café 日本語 🙂",
      `${"five hundred kilobytes. ".repeat(21_000)}End`,
    ]) {
      model.script((request) => say(request.prompt.slice(0, 100)));
      const turn = await connection.run(prompt);
      expectCompleted(turn);
      expect(model.last.prompt === prompt, `the model got ${JSON.stringify(prompt.slice(0, 40))}`).toBe(true);
      expect(turn.replies).toEqual([prompt.slice(0, 100)]);
    }
    expect(model.last.text).not.toContain("NEVER-INLINED");
  });
}
