import { expect, test } from "vitest";
import { costing, createWorld, say, together, until } from "../support/world.ts";
import { openChat } from "./terminal.ts";

test("names, configures, forks and resumes sessions, and looks things up", async () => {
  const world = await createWorld();
  const chat = await openChat(world);
  await chat.enter("/help", "/remember TEXT");
  await chat.enter("/nope x", "There is no command /nope.");
  await chat.enter("/name first try", "first try in");
  await chat.enter("/remember Releases are tagged on Fridays", "Remembered");
  await chat.turn("When are releases tagged?");
  expect(world.model.last.text).toContain("tagged on Fridays");
  await chat.enter("/memory", /SCOPES.*\n.*Fridays/);
  await chat.enter("/tokens", /total .*\$/);
  await chat.enter("/search releases", "/resume first try");
  await chat.enter("/name work", 'now "work"');
  await chat.enter("/access read-only", "Access is now read-only");
  expect((await world.muster(["sessions", "--json"])).json).toMatchObject([
    { name: "work", access: "read-only" },
  ]);
  await chat.enter("/fork copy", /copy in[\s\S]*Asked +When/);
  await chat.enter("/runtime native", "runs on native");
  await chat.enter("/model chat/m", "uses chat/m");
  world.model.script(say("From native."));
  await chat.turn("And now?", "From native.");
  expect(world.model.last).toMatchObject({ api: "chat", text: expect.stringContaining("When are releases") });
  await chat.enter("/new work", "already exists");
  await chat.enter("/new", /new session · native chat\/m · read-only$/);
  chat.type("/resume wo");
  await chat.shows("→ work");
  chat.press("Tab", "Enter");
  await chat.shows(/work · codex gpt-5.5 · read-only · .* context · \$[\d.]+$/);
  await chat.enter("/exit", "Continue with: muster chat");
});

test("adopts a thread from the picker", async () => {
  const world = await createWorld();
  await world.spawn("codex", ["exec", "-"], { stdin: "Tune the gearbox" }).done;
  const chat = await openChat(world);
  await chat.enter("/resume", "not adopted yet");
  await chat.enter("gearbox", /Asked +Tune the gearbox/);
});

test("briefs on return, takes the fresh thread with one key, and recalls no secret", async () => {
  const world = await createWorld();
  const secret = `ghp_${"a1B2".repeat(9)}`;
  world.model.script(say("Hi."), together(say("Rotated."), costing({ input: 240_000 })));
  await world.muster(["chat", "-s", "work", "Hello"]);
  await world.muster(["chat", "-s", "work", `Rotate ${secret}`]);
  world.write("by-hand.txt", "x\n");
  const later = world.write("../later.cjs", "const now = Date.now; Date.now = () => now() + 864e5;");
  const chat = await openChat(world, `NODE_OPTIONS='-r ${later}' muster -c work`);
  await chat.shows(/Answered +Rotated\.[\s\S]*A by-hand.txt[\s\S]*Resuming[\s\S]*Tab takes the fresh thread/);
  chat.press("Up");
  await chat.shows("› Rotate");
  expect(chat.text).not.toContain(secret);
  chat.press("C-c", "Tab");
  await chat.turn("Go on", "Started a fresh codex thread");
  expect(world.model.last.text).toContain("changed on disk since the last turn");
  expect(chat.text).not.toContain("changed on disk since the last turn");
  const { briefing } = (await world.muster(["sessions", "show", "work", "--json"])).json;
  expect(briefing).toMatchObject({ last: { prompt: "Go on", status: "completed" }, drift: { count: 0 } });
});

test("completes a path, and sends several lines", async () => {
  const world = await createWorld();
  const chat = await openChat(world);
  chat.type("Read @READ");
  await chat.shows("→ README.md");
  chat.press("Tab", "C-j");
  await chat.turn("please");
  expect(world.model.last.prompt).toMatch(/^Read @README\.md ?\nplease$/);
});

test("sends a paste with its tabs and indentation, and keeps a cleared line", async () => {
  const world = await createWorld({ settings: { runtime: "native" } });
  const chat = await openChat(world);
  for (const pasted of ["  all:\n\tcc ⇥ main.c", `\tfirst${"\n\tmore".repeat(20)}`]) {
    const sent = world.model.requests.length;
    chat.tmux("set-buffer", pasted);
    chat.tmux("paste-buffer", "-p");
    chat.press("Enter");
    await until(() => world.model.requests.length > sent && !chat.text.includes("Esc interrupts"));
    expect(world.model.last.prompt).toBe(pasted);
  }
  chat.type("a draft");
  chat.press("C-c", "Up");
  await chat.enter(", finished", "› a draft, finished");
  expect(chat.lastLine).toMatch(/context · unpriced$/);
});

test("tells a command from a prompt, and speaks of no shell when a model is refused", async () => {
  const world = await createWorld({ settings: { runtime: "native" } });
  const chat = await openChat(world);
  await chat.enter("/Help", "/remember TEXT");
  await chat.enter("/model two words", "it has a space");
  await chat.turn("/tmp is full");
  expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(["/tmp is full"]);
  await chat.enter("/model nope/x", "uses nope/x");
  await chat.enter("Hello", /say\s+"go\s+on"/);
  await chat.enter("/quit", "Continue with");
});

test("follows a rename by another process, and loses no prompt to a deletion", async () => {
  const world = await createWorld({ settings: { runtime: "native" } });
  const chat = await openChat(world, "muster -s work; echo left$((0))");
  await chat.turn("Hello");
  await world.muster(["sessions", "rename", "work", "moved"]);
  await chat.enter("/tokens", "moved #1");
  await world.muster(["sessions", "delete", "moved", "--yes"]);
  await chat.enter("A long thought", /has been deleted\.\s+\/new starts another\.\s+› A long thought/);
  chat.press("C-c", "C-d");
  await chat.shows("left0");
  expect(chat.text).not.toContain("Continue with");
});

test("says what to install on a first run, and offers the demo", async () => {
  const world = await createWorld({ agents: [], settings: null, env: { ANTHROPIC_API_KEY: undefined } });
  const chat = await openChat(world);
  await chat.shows(/No runtime is ready[\s\S]*npm[\s\S]*Tab runs the demo/);
  chat.press("Tab");
  await chat.shows(/Nothing was kept[\s\S]*Ask anything/);
});
