import { expect, test } from "vitest";
import { call, read, run, say, together, write } from "../support/world.ts";
import { setUp, textsOf } from "./set-up.ts";

const FINDS = [
  ["don't", "Please don’t push on Fridays"],
  ["src/main.rs", "The entry point is src/main.rs"],
  ["75%", "Coverage must stay above 75%"],
  ["a-b", "We run an a-b test"],
  ["NOT", "The column is NOT NULL"],
  ["据库", "我们的数据库在上海"],
  ["猫", "吾輩は猫である"],
  ["베이스", "데이터베이스를 백업"],
  ["deploy", "We deployed it on Monday"],
  ["cafe", "Meet at the café"],
  ["STRASSE", "Unten an der Straße"],
  ["user token", "Call refreshUserToken first"],
  ["parseHttpReply", "See parse_http_reply"],
  ["GitLab", "It is hosted on gitlab"],
  ['"quoted* (^ OR:', "A quoted thing"],
  ["🚀", "Launch with 🚀"],
];

test("awkward queries find their text, in memories and in sessions, and the model gets it", async () => {
  const { model, memory, open, chat } = await setUp();
  const muster = await open();
  for (const [, text] of FINDS) {
    await memory.add(text);
    for await (const _ of muster.turn(text));
  }
  for (const [query, text] of FINDS) {
    expect((await memory.search(query))[0]?.text, query).toBe(text);
    expect((await muster.search(query))[0]?.snippet, query).toBe(text);
  }
  for (const query of ["", "%", "*", '"', "\0", "\ud800", "ﷺ ½ ⑴", "x".repeat(500_000)])
    expect([...(await memory.search(query)), ...(await muster.search(query))]).toEqual([]);

  model.script(...FINDS.map(([query]) => call("recall", { query, limit: 1 })), say("Done."));
  await chat(["Look"]);
  for (const [index, [, text]] of FINDS.entries())
    expect(model.requests.at(index - FINDS.length).text).toContain(text);
});

test("an old memory is found by common words among thousands that have some of them", async () => {
  const { memory } = await setUp();
  const words = Array.from({ length: 25 }, (_, n) => `word${n}`);
  const filler = Array.from({ length: 30_000 }, (_, n) => `- always ${words[n % 25]} ${n}`);
  await memory.import(["- word3 word7 word11", "- always word1 word2", ...filler].join("\n"));
  expect(textsOf(await memory.search("word3 word7 word20", { limit: 1 }))).toEqual(["word3 word7 word11"]);
  expect(textsOf(await memory.search("always word1 word2", { limit: 1 }))).toEqual(["always word1 word2"]);
});

test("search covers prompts, replies, commands and output on every runtime, and says how to go on", async () => {
  const { world, model, muster, chat } = await setUp("codex", {
    files: { "log.txt": `${"noise ".repeat(300)}\x1b[32mwalrus\x1b[0m \x07 end` },
  });
  model.script(run("cat log.txt # ocelot"), say("It was the narwhal."));
  await chat(["-s", "my work", "Find the pangolin"]);
  await chat(["-s", "other", "--runtime", "native", "Two pangolins"], { cwd: world.dir("elsewhere") });
  await chat(["--runtime", "native", "--user", "bo", "My own pangolin"]);

  for (const [word, kind] of [
    ["ocelot", "command"],
    ["walrus", "output"],
    ["narwhal", "reply"],
  ]) {
    const [hit, ...others] = await muster("search", word);
    expect([hit, others]).toMatchObject([{ session: "my work", turn: 1, kind }, []]);
    expect(hit.highlights.map((range) => hit.snippet.slice(...range))).toEqual([word]);
    expect(hit.snippet.length).toBeLessThan(200);
  }
  const sessionsOf = async (...args) =>
    (await muster("search", ...args)).map(({ session }) => session).sort();
  expect(await sessionsOf("pangolin")).toEqual(["my work", "other"]);
  expect(await sessionsOf("find", "pangolin")).toEqual(["my work"]);
  expect(await sessionsOf("pangolin", "--session", "other")).toEqual(["other"]);
  expect(await sessionsOf("pangolin", "--limit", "1")).toHaveLength(1);
  expect((await world.muster(["search", "pangolin", "--session", "nope"])).code).toBe(4);
  const { stdout } = await world.muster(["search", "walrus"]);
  expect(stdout).toContain("muster chat --continue 'my work'");
  expect(stdout).not.toContain("\x07");
});

test("a turn with a great many matches does not hide the others", async () => {
  const { model, muster, chat } = await setUp("native", { files: { "a.txt": "walrus" } });
  await chat(["-s", "old", "A walrus"]);
  model.script(together(...Array.from({ length: 60 }, () => read("a.txt"))), say("Done."));
  await chat(["-s", "busy", "Read it"]);
  expect(await muster("search", "walrus")).toHaveLength(2);
});

test("--file lists the turns that changed a file", async () => {
  const { model, muster, chat } = await setUp();
  for (const [file, prompt] of [
    ["a.txt", "Start it"],
    ["b.txt", "Polish that"],
    ["a.txt", "Polish this"],
  ]) {
    model.script(write(file, prompt), say("Done."));
    await chat(["-s", "work", prompt]);
  }
  expect(await muster("search", "--file", "a.txt")).toMatchObject([
    { session: "work", turn: 3, snippet: "modified a.txt: Polish this" },
    { session: "work", turn: 1, snippet: "added a.txt: Start it" },
  ]);
  expect(await muster("search", "polish", "--file", "a.txt")).toMatchObject([{ turn: 3 }]);
});
