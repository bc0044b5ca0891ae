import { expect, test } from "vitest";
import { createWorld, gate, hang, limit, run, say, until, write } from "../support/world.ts";
import { openChat } from "./terminal.ts";

test("streams Markdown, and prints a long reply once, through a resize, above what the shell had", async () => {
  const world = await createWorld();
  const [first, second] = [gate(), gate()];
  const code = Array.from({ length: 60 }, (_, n) => `line ${n};\n`);
  world.model.script(
    say(
      "# Plan\n\nA **bold** 日本語 st",
      first.opened,
      "art.\n\n1. one\n",
      "2. two\n\n",
      "```ts\n",
      ...code,
      "last",
      second.opened,
      "\n```\n\nThe end.",
    ),
  );
  const chat = await openChat(world, "echo before$((1+1)); muster");
  await chat.enter("Plan 世界", "A bold 日本語 st");
  first.open();
  await chat.shows("last");
  chat.tmux("resize-window", "-x", "30", "-y", "18");
  await chat.shows(/\n {2}\S.*…$/);
  second.open();
  await chat.turn("", "The end.");
  const body = ["```ts", ...code.map((line) => line.trim()), "last", "```"].join("\n  ");
  expect(chat.text).toContain(
    `› Plan 世界\n\n• Plan\n\n  A bold 日本語 start.\n\n  1. one\n  2. two\n\n  ${body}\n\n  The end.`,
  );
  expect(chat.text).toContain("before2");
  expect(chat.text.match(/Ask anything/g)).toHaveLength(1);
});

test("queues a prompt for the warm runtime, and gives one back when Esc interrupts", async () => {
  const world = await createWorld();
  const { open, opened } = gate();
  world.model.script(say("First", opened, " reply."), hang("Second, half"));
  const chat = await openChat(world);
  const codex = () => world.processes().filter(({ command }) => command.includes("app-server"));
  await chat.enter("one", "First");
  const warm = codex();
  await chat.enter("two", "queued: two");
  open();
  await chat.shows("Second, half");
  expect(world.model.last.prompt).toBe("two");
  expect(warm).not.toEqual([]);
  expect(codex()).toEqual(warm);
  await chat.enter("three", "queued: three");
  chat.press("Escape");
  await chat.shows(/Second, half\s+Interrupted[\s\S]*› three/);
  expect(world.model.requests).toHaveLength(2);
});

test.each([
  ["y", true],
  ["n", false],
])("shows the whole action to approve, and takes %s for an answer", async (key, allowed) => {
  const world = await createWorld();
  const command = `touch ../outside # ${"padding ".repeat(30)}the-very-end`;
  world.model.script(
    run(command, { sandbox_permissions: "require_escalated", justification: "It is outside" }),
  );
  const chat = await openChat(world);
  await chat.enter("Go", "y yes");
  expect(chat.text).toContain("the-very-end");
  chat.press("Enter", key);
  await chat.shows("Done.");
  expect(world.exists("../outside")).toBe(allowed);
});

test.each([
  ["C-d", "Continue with"],
  ["Escape", "Interrupted."],
])("allows nothing on %s at an approval, and shows no success", async (key, expected) => {
  const world = await createWorld();
  world.model.script(
    run("touch ../outside", { sandbox_permissions: "require_escalated", justification: "" }),
  );
  const chat = await openChat(world);
  await chat.enter("Go", /Approval needed: run[\s\S]*y yes/);
  chat.press(key);
  await chat.shows(expected);
  expect(chat.text).not.toContain("✓");
  expect(world.exists("../outside")).toBe(false);
});

test("shows a diff card, and undoes the turn", async () => {
  const world = await createWorld();
  world.model.script(write("notes.txt", "alpha\nbeta\n"));
  const chat = await openChat(world);
  await chat.turn("Write notes");
  expect(chat.text).toContain("✓ edit notes.txt\n");
  expect(chat.text).toContain("± A notes.txt  +2 -0\n  1 +alpha\n  2 +beta");
  expect(chat.text.match(/±/g)).toHaveLength(1);
  await chat.enter("/diff", "Turn 1: 1 file changed");
  await chat.turn("Nothing more", /Nothing more\s+• Done/);
  await chat.enter("/undo", "The last turn that did: /undo 1");
  await chat.enter("/undo 1", "Undo 1 change of turn 1?");
  chat.press("y");
  await chat.shows("Undid turn 1.");
  expect(world.exists("notes.txt")).toBe(false);
});

test("lets no escape sequence from a tool, a file, its name or a reply reach the terminal", async () => {
  const world = await createWorld({ env: { NO_COLOR: "1" } });
  const hostile = String.raw`"$(printf '\033]2;owned\007\033[31mred')"`;
  world.model.script(
    run(`echo ${hostile} | tee ${hostile}`),
    say("split \x1b", "[31mred [link](http://example.com/\x1b]2;owned\x07) &#27;[31m \x9b31m End."),
  );
  const chat = await openChat(world);
  await chat.turn("Go", "End.");
  expect(chat.text).toContain(String.raw`└ \u001b]2;owned\u0007\u001b[31mred`);
  expect(chat.text).toContain(String.raw`± A \u001b]2;owned`);
  expect(chat.text).toContain(String.raw`split \u001b[31mred`);
  expect(chat.tmux("display", "-p", "#{pane_title}")).not.toContain("owned");
  expect(chat.tmux("capture-pane", "-p", "-e", "-S", "-")).not.toContain("\x1b");
});

test("says whom a setting waits for, and gives back a prompt that waited in vain", async () => {
  const world = await createWorld({ settings: { runtime: "native" } });
  const chat = await openChat(world, "muster -s work");
  await chat.turn("Hello");
  world.model.script(hang());
  world.start(["chat", "-c", "work", "From outside"]);
  await until(() => world.model.last.prompt === "From outside");
  await chat.enter("/access full", "is in use by process");
  chat.press("Escape");
  await chat.shows("Nothing was sent");
  await chat.enter("Mine", /Mine\s+The session "work" is in use/);
  chat.press("Escape");
  await chat.shows(/Nothing was sent\.\s+› Mine\s+work · /);
});

test("moves to another runtime with one key after a usage limit", async () => {
  const world = await createWorld();
  world.model.script(limit(Date.now() + 3_600_000), say("Carried on."));
  const chat = await openChat(world);
  await chat.enter("Fix the parser", "Tab goes on with claude");
  chat.press("Tab");
  await chat.shows("Carried on.");
  expect(world.model.last.text).toContain("Fix the parser");
  expect(chat.lastLine).toContain("claude");
});

test.each(["C-c", "C-d", "SIGTERM", "SIGHUP"])("restores the terminal on %s", async (how) => {
  const world = await createWorld();
  const chat = await openChat(world, "stty -g >../before; muster; stty -g >../after; echo left$((0))");
  await chat.turn("Hello");
  const running = (name) => world.processes().filter(({ command }) => command.includes(name));
  if (how.startsWith("SIG")) process.kill(running("muster.cjs")[0].pid, how);
  else chat.press(how);
  await chat.shows("left0");
  expect(world.read("../after")).toBe(world.read("../before"));
  expect(chat.tmux("display", "-p", "#{cursor_flag}").trim()).toBe("1");
  expect(chat.text).not.toContain("Ask anything");
  await until(() => running("app-server").length === 0);
});
