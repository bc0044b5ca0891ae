import { readFileSync, rmSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { openMuster } from "../../src/index.ts";
import { chat, query, timesIn } from "../support/record.ts";
import { createWorld, hang, run, say } from "../support/world.ts";
import { bareTurn, exchanges, RUNTIMES, show, spent, transcriptsOf } from "./set-up.ts";

describe.each(RUNTIMES)("%s", (runtime) => {
  test("a bare thread is adopted, resumed by name, and outlives its file", async () => {
    const world = await createWorld();
    world.model.script(run("echo walrus-$((6*7))"), say("The tide is out."));
    await bareTurn(world, runtime, "Check the tide tables");
    const [path] = transcriptsOf(world, runtime);
    const bytes = readFileSync(path);

    const [listed] = await query(world, "adopt");
    expect(listed).toMatchObject({
      runtime,
      cwd: world.repo,
      session: null,
      firstPrompt: "Check the tide tables",
    });
    const name = "check-the-tide-tables";
    expect(await query(world, "adopt", listed.id.slice(0, 8))).toMatchObject([{ session: name, turns: 1 }]);
    expect(readFileSync(path)).toEqual(bytes);
    expect(await spent(world)).toEqual(world.model.bill());
    expect((await show(world, name)).outlook.contextTokens).toBeGreaterThan(0);

    const resumed = await chat(world, "-c", name, "And tomorrow?");
    expect(resumed.ended).toMatchObject({ turn: 2, thread: { id: listed.id, state: "resumed" } });
    expect(timesIn(world.model.last.text, "The tide is out.")).toBe(1);

    rmSync(path);
    expect(await query(world, "search", "walrus 42")).toContainEqual(
      expect.objectContaining({ session: name }),
    );
    expect((await chat(world, "-c", name, "And next week?")).ended.thread.state).toBe("replaced");
    expect(world.model.last.text).toContain("The tide is out.");
    await chat(world, "-c", name, "--runtime", "native", "--model", "responses/gpt-5.5", "Sum it up");
    expect(world.model.last.text).toContain("The tide is out.");
    expect(await query(world, "adopt", "--all")).toMatchObject([{ session: name, turns: 0 }]);
    expect(await spent(world)).toEqual(world.model.bill());
  });

  test("turns taken outside come in once, without what Muster injected", async () => {
    const world = await createWorld();
    await world.muster(["memory", "add", "The harbour gate code is kept by Ottoline"]);
    world.model.script(say("Zero."), run("echo hi"), say("One."), say("Two."), say("Three."), say("Four."));
    await chat(world, "-s", "port", "--runtime", "native", "--model", "responses/gpt-5.5", "Start");
    await chat(world, "-c", "port", "--runtime", runtime, "Who has the harbour gate code?");
    expect(world.model.last.text).toContain("Ottoline");

    await bareTurn(world, runtime, "Outside once", "port");
    const continued = await chat(world, "-c", "port", "Inside again");
    expect(continued.ended).toMatchObject({ turn: 4, thread: { state: "resumed" } });
    expect(timesIn(world.model.last.text, "Outside once")).toBe(1);
    await bareTurn(world, runtime, "Outside twice", "port");
    expect(await query(world, "adopt", "--all")).toMatchObject([{ status: "updated", turns: 1 }]);

    expect(await exchanges(world, "port")).toEqual([
      ["Start", "Zero."],
      ["Who has the harbour gate code?", "One."],
      ["Outside once", "Two."],
      ["Inside again", "Three."],
      ["Outside twice", "Four."],
    ]);
    expect(await query(world, "search", "Ottoline")).toEqual([]);
    expect(await spent(world)).toEqual(world.model.bill());
  });

  test("an outside turn reaches the model while the chat is warm, and on another runtime", async () => {
    const world = await createWorld();
    const muster = await openMuster({ env: world.env, cwd: world.repo });
    onTestFinished(() => muster.close());
    const warm = await muster.chat({ session: "port" });
    const ask = async (prompt: string, options: object) => {
      for await (const event of warm.turn(prompt, options))
        if (event.type === "turn.ended") expect(event.error).toBeUndefined();
      return world.model.last.text;
    };
    const prompts = [
      "Start",
      "Outside once",
      "Inside again",
      "Outside twice",
      "Elsewhere",
      "Outside thrice",
      "Back",
    ];
    world.model.script(...prompts.map((_, index) => say(`Reply ${index}.`)));
    const besideTheChat = async (prompt: string) => {
      // Codex allows a thread one writer, so the chat must let go, as it does for whoever wants the session.
      if (runtime === "codex") {
        await expect(bareTurn(world, runtime, prompt, "port")).rejects.toThrow("active writer");
        await (await muster.chat({ continue: "port" })).configure({ fold: "balanced" });
      }
      await bareTurn(world, runtime, prompt, "port");
    };
    await ask("Start", { runtime });
    await besideTheChat("Outside once");
    expect(timesIn(await ask("Inside again", {}), "Outside once")).toBe(1);
    await besideTheChat("Outside twice");
    const elsewhere = await ask("Elsewhere", { runtime: "native", model: "responses/gpt-5.5" });
    expect(timesIn(elsewhere, "Outside twice")).toBe(1);
    await bareTurn(world, runtime, "Outside thrice", "port");
    const back = await ask("Back", { runtime });
    expect(prompts.map((_, index) => timesIn(back, `Reply ${index}.`))).toEqual([1, 1, 1, 1, 1, 1, 0]);
    expect(await exchanges(world, "port")).toEqual(prompts.map((text, index) => [text, `Reply ${index}.`]));
    expect(await spent(world)).toEqual(world.model.bill());
  });

  test("a killed turn and an interrupted one are neither repeated nor billed twice", async () => {
    const world = await createWorld();
    for (const [index, signal] of ["SIGKILL", "SIGINT"].entries()) {
      world.model.script(run("echo hi"), hang());
      const requests = world.model.requests.length;
      const running = world.start(["chat", "--json", "-s", "work", "--runtime", runtime, `Try ${index}`]);
      await world.model.received(requests + 2);
      running.kill(signal);
      await running.done;
    }
    await chat(world, "-c", "work", "Try again");
    await query(world, "adopt", "--all");
    const { turns } = await show(world, "work");
    expect(turns.map(({ status }) => status)).toEqual(["interrupted", "interrupted", "completed"]);
    expect((await spent(world)).output).toBe(world.model.bill().output);
  });
});
