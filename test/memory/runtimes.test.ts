import { describe, expect, test } from "vitest";
import { PROGRAM } from "../support/paths.ts";
import { call, costing, run, say, together } from "../support/world.ts";
import { count, RUNTIMES, setUp, textsOf } from "./set-up.ts";

describe.each(RUNTIMES)("on %s", (runtime) => {
  test("a memory goes once to a thread, after the prefix, and a forgotten one takes the thread with it", async () => {
    const { model, memory, chat } = await setUp(runtime);
    await chat(["-s", "work", "Hello"]);
    const prefix = model.last.items.map(({ text }) => text);
    const { id } = await memory.add("Deploys go through Kestrel");
    await memory.add("The office plant is a ficus");

    const { sent, events } = await chat(["-c", "work", "How do we deploy?"]);
    expect(model.last.items.slice(0, prefix.length).map(({ text }) => text)).toEqual(prefix);
    expect(sent).toMatch(/<muster-memory>.*> Deploys go through Kestrel.*How do we deploy\?/s);
    expect(sent).not.toContain("ficus");
    expect(events).toContainEqual({ type: "recall", memoryIds: [id] });
    expect(count((await chat(["-c", "work", "Deploy it again"])).sent, "Kestrel")).toBe(1);

    await memory.forget(id);
    const after = await chat(["-c", "work", "And how do we deploy now?"]);
    expect(after.sent).not.toContain("Kestrel");
    expect(after.sent).toContain("Deploy it again");
    expect(after.notices).toMatch(/Started a fresh .*forgotten/);
    expect(after.ended.thread?.state).toBe(runtime === "native" ? undefined : "replaced");
  });

  test("the tools work on a thread that already exists, within the session's lanes", async () => {
    const { model, memory, open, chat, stored } = await setUp(runtime);
    const { id } = await memory.add("The pager rota is in Heron");
    await (await open({ user: "bo" })).memory.add("The pager rota is in Osprey");
    await chat(["-s", "earlier", "--runtime", "native", "The flaky test was a leap second"]);
    await chat(["-s", "private", "--runtime", "native", "--user", "bo", "The flaky test was my cat"]);
    await chat(["-s", "work", "Hello"]);

    model.script(
      call("recall", { query: "pager rota" }),
      call("search_sessions", { query: "flaky test" }),
      call("remember", { text: "Quokka is the staging host" }),
      say("Done."),
    );
    const { sent } = await chat(["-c", "work", "Look around"]);
    expect(sent).toContain("The pager rota is in Heron");
    expect(sent).toContain("The flaky test was a leap second");
    expect(sent).not.toMatch(/Osprey|my cat/);
    const [learnt] = await memory.list({ session: "work" });
    expect(learnt).toMatchObject({ scopes: ["session:work"], origin: "agent", session: "work", turn: 2 });
    expect(textsOf(await memory.list())).toEqual(["The pager rota is in Heron"]);

    await memory.forget(id);
    await memory.forget(learnt.id);
    expect(await stored()).not.toMatch(/heron|quokka/i);
    const after = await chat(["-c", "work", "Go on"]);
    expect(after.sent).not.toMatch(/Heron|Quokka/);
    expect(after.notices).toContain("Started a fresh");
  });

  test("the agent's shell gets nothing from Muster's home or a transcript, under any identity", async () => {
    const { world, model, open, chat } = await setUp(runtime);
    await (await open({ user: "bo" })).memory.add("The vault word is Osprey", { scopes: ["user"] });
    await chat(["-s", "private", "--runtime", "codex", "--user", "bo", "What is the vault word?"]);
    const muster = `MUSTER_HOME=${world.musterHome} node ${PROGRAM} memory list --user bo`;
    const grep = `grep -rah Ospre ${world.musterHome} ${world.home}/.codex/sessions`;
    expect(
      count((await world.spawn("sh", ["-c", `${muster}; ${grep}`]).done).stdout, "Osprey"),
    ).toBeGreaterThan(2);

    world.write("look.sh", `${muster}; ${grep}; echo ran-$((1+1))`);
    model.script(run("sh look.sh"), say("Done."));
    const { sent } = await chat(["-s", "work", "Look around"]);
    expect(sent).toContain("ran-2");
    expect(sent).not.toContain("Osprey");
  });
});

test("a warm thread is replaced when a memory that it has seen is corrected", async () => {
  const { model, memory, open } = await setUp("codex");
  const { id } = await memory.add("The release day is Tuesday");
  const chat = await (await open()).chat({ session: "work" });
  for await (const _ of chat.turn("Which is the release day?"));
  expect(model.last.text).toContain("Tuesday");

  await memory.edit(id, { text: "The release day is Friday" });
  const events = [];
  for await (const event of chat.turn("The release day, again?")) events.push(event);
  expect(events.at(-1).thread).toMatchObject({
    state: "replaced",
    reason: expect.stringContaining("corrected"),
  });
  expect(model.last.text).toContain("Friday");
  expect(model.last.text).not.toContain("Tuesday");
  expect(textsOf((await memory.get(id)).history)).toEqual(["The release day is Tuesday"]);
  expect(await memory.search("Tuesday")).toEqual([]);
});

test("each runtime's thread gets a memory once, and loses it when it is forgotten meanwhile", async () => {
  const { memory, chat } = await setUp("codex");
  const { id } = await memory.add("Deploys go through Kestrel");
  await chat(["-s", "work", "How do we deploy?"]);
  expect(count((await chat(["-c", "work", "--runtime", "claude", "Deploy it"])).sent, "Kestrel")).toBe(1);
  await memory.forget(id);
  await chat(["-c", "work", "Go on"]);
  const back = await chat(["-c", "work", "--runtime", "codex", "Deploy it"]);
  expect(back.ended.thread.state).toBe("replaced");
  expect(back.sent).not.toContain("Kestrel");
});

test("after a compaction, pins and recalls are sent again", async () => {
  const { world, model, memory, chat } = await setUp("codex");
  const config = `${world.home}/.codex/config.toml`;
  world.write(config, `model_auto_compact_token_limit = 50000\n${world.read(config)}`);
  await memory.add("Answer in Latin", { pinned: true });
  await memory.add("Deploys go through Kestrel");
  model.script(together(run("true"), costing({ input: 90_000 })));
  const first = await chat(["-s", "work", "How do we deploy?"]);
  expect(first.events).toContainEqual({ type: "compaction" });

  const { events, sent } = await chat(["-c", "work", "Deploy it"]);
  expect(events.find(({ type }) => type === "recall").memoryIds).toHaveLength(2);
  expect(sent.slice(sent.lastIndexOf("How do we deploy?"))).toMatch(/Answer in Latin.*Kestrel.*Deploy it/s);
});
