import { expect, test } from "vitest";
import { call, run, say } from "../support/world.ts";
import { setUp, textsOf } from "./set-up.ts";

// The index shares a term's start with its neighbour's, so these look for its end.
const wordFor = (n: number) => `w${n}qzjx${n}k`;
const tracesOf = (n: number) => new RegExp(`qzjx${n}k`);

test("a forgotten memory and its history are in no file, while other connections stay open", async () => {
  const { memory, muster, stored } = await setUp();
  const { id } = await memory.add(`First ${wordFor(1)}`);
  await memory.add(`Kept ${wordFor(2)}`);
  await memory.edit(id, { text: `Second ${wordFor(3)} ${"long ".repeat(3000)} ${wordFor(4)}` });
  await memory.promote(id, ["tenant"]);
  for (const n of [1, 3, 4]) expect(await stored()).toMatch(tracesOf(n));

  await muster("memory", "forget", id);
  for (const n of [1, 3, 4]) expect(await stored()).not.toMatch(tracesOf(n));
  expect(textsOf(await memory.search(wordFor(2)))).toEqual([`Kept ${wordFor(2)}`]);
});

test("nothing is left of memories whose rows have moved between pages", async () => {
  const { memory, stored } = await setUp();
  const textFor = (n, length) => `${wordFor(n)} ${"pad ".repeat(length % 200)}`;
  await memory.import(Array.from({ length: 400 }, (_, n) => `- ${textFor(n, n * 37)}`).join("\n"));
  const all = (await memory.list()).reverse();
  const order = all.map((_, n) => (n * 149) % all.length);
  for (const n of order.slice(0, 150)) await memory.edit(all[n].id, { text: textFor(n, n * 91 + 1) });
  const forgotten = order.slice(50, 350);
  for (const n of forgotten) await memory.forget(all[n].id);
  const bytes = await stored();
  expect(forgotten.filter((n) => tracesOf(n).test(bytes))).toEqual([]);
  expect(await memory.list()).toHaveLength(100);
});

test("a deleted session takes its words and its own memories along, and leaves promoted ones", async () => {
  const { model, memory, muster, chat, stored } = await setUp();
  model.script(
    call("remember", { text: `Own ${wordFor(1)}` }),
    call("remember", { text: `Promoted ${wordFor(2)}` }),
    say(`Reply ${wordFor(3)}`),
  );
  await chat(["-s", "work", `Prompt ${wordFor(4)}`]);
  await chat(["-s", "kept", `Prompt ${wordFor(5)}`]);
  await memory.promote((await memory.list({ session: "work" }))[0].id, ["user"]);

  await muster("sessions", "delete", "work", "--yes");
  for (const n of [1, 3, 4]) expect(await stored()).not.toMatch(tracesOf(n));
  expect(await muster("search", "prompt")).toMatchObject([{ session: "kept" }]);
  expect(await memory.list()).toMatchObject([{ text: `Promoted ${wordFor(2)}`, session: null }]);
});

test("a key reaches neither a memory nor the index", async () => {
  const { memory, chat, stored } = await setUp();
  const body = "qzjx7".repeat(8);
  expect((await memory.add(`Use ghp_${body}`)).text).toBe("Use [REDACTED]");
  await memory.import(`- Or ghp_${body}`);
  await chat([`Try ghp_${body}`]);
  expect(await stored()).not.toContain("qzjx7");
});

test("erasure is whole while another process is in the middle of a turn", async () => {
  const { world, model, memory, muster, chat, stored } = await setUp();
  const { id } = await memory.add(`The heron is ${wordFor(1)}`);
  await chat(["-s", "gone", `Prompt ${wordFor(2)}`]);
  model.script(run("touch started; until [ -e done ]; do sleep 0.05; done"), say("Done."));
  const running = world.start(["chat", "--json", "Which heron?"]);
  await running.event("file.changed");
  expect(model.last.text).toContain(wordFor(1));

  await muster("memory", "forget", id);
  await muster("sessions", "delete", "gone", "--yes");
  expect(await stored()).not.toContain("qzjx");
  world.write("done", "");
  expect((await running.done).code).toBe(0);
  expect(await stored()).not.toContain("qzjx");
});
