import { expect, test } from "vitest";
import { costing, createWorld, say, together } from "../support/world.ts";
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

test("says what to install on a first run, and offers the demo", async () => {
  const world = await createWorld({ agents: [], settings: null, env: { ANTHROPIC_API_KEY: undefined } });
  const chat = await openChat(world);
  await chat.shows(/No runtime is ready[\s\S]*npm[\s\S]*Tab runs the demo/);
  chat.press("Tab");
  await chat.shows(/Nothing was kept[\s\S]*Ask anything/);
});
