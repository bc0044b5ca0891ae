import { expect, test } from "vitest";
import { chat, query, timesIn } from "../support/record.ts";
import { gate, hang, run, say } from "../support/world.ts";
import { eventsOf, libraryOn, machineAt, testDatabase } from "./set-up.ts";

async function twoMachines(runtime?: string) {
  const url = (await testDatabase()).url("ana");
  return [await machineAt(url, runtime), await machineAt(url, runtime)];
}

test("a session goes to another machine and comes back to its first thread and directory", async () => {
  const [desk, laptop] = await twoMachines("codex");
  const { thread } = (await chat(desk, "-s", "work", "Begun at the desk")).ended;
  expect(await query(laptop, "sessions", "--here")).toEqual([]);

  laptop.model.script(run("echo > from-laptop"), say("Written on the laptop."));
  const away = await chat(laptop, "-c", "work", "--cwd", laptop.repo, "Gone on elsewhere");
  expect(away.ended.thread).toMatchObject({
    state: "replaced",
    reason: expect.stringMatching(/not on this machine/),
  });
  expect(timesIn(laptop.model.last.text, "Begun at the desk")).toBe(1);
  expect(await query(laptop, "search", "--file", "from-laptop")).toMatchObject([{ turn: 2 }]);

  desk.model.script(run("echo > from-desk"), say("Done."));
  expect((await chat(desk, "--last", "Back again")).ended.thread).toEqual({
    id: thread.id,
    state: "resumed",
  });
  for (const said of ["Begun at the desk", "Gone on elsewhere", "Written on the laptop."])
    expect(timesIn(desk.model.last.text, said)).toBe(1);
  expect([desk.exists("from-desk"), laptop.exists("from-laptop")]).toEqual([true, true]);
  for (const world of [desk, laptop])
    expect(await query(world, "sessions", "--here")).toMatchObject([{ cwd: world.repo }]);
  expect((await desk.muster(["undo", "work", "--turn", "2", "--yes"])).stderr).toContain("ran elsewhere");
  expect((await chat(laptop, "-s", "work", "And again")).ended).toMatchObject({
    turn: 4,
    thread: { state: "resumed" },
  });
});

test("on a new machine a session finds its project's clone, and never runs in another project", async () => {
  const [desk, laptop] = await twoMachines();
  for (const world of [desk, laptop]) world.git("remote", "add", "origin", "https://example.com/shop.git");
  await eventsOf((await libraryOn(desk)).turn("Hello", { session: "work" }));
  // The two share a disk here, so this is what the laptop has at the session's path.
  desk.git("remote", "set-url", "origin", "https://example.com/other.git");

  const elsewhere = await libraryOn(laptop, undefined, { cwd: laptop.dir("elsewhere") });
  await expect(eventsOf(elsewhere.turn("Go on", { continue: "work" }))).rejects.toThrow("on another machine");
  await eventsOf((await libraryOn(laptop)).turn("Go on", { continue: "work" }));
  expect(await elsewhere.sessions.show("work")).toMatchObject({ cwd: laptop.repo, turnCount: 2 });
});

test("one machine waits for another's turn, and takes over at once from one that is killed", async () => {
  const [desk, laptop] = await twoMachines();
  const slow = gate();
  desk.model.script(say(slow.opened, "First answer."));
  desk.start(["chat", "-s", "work", "first"]);
  await desk.model.received(1);
  expect((await chat(laptop, "-c", "work", "--no-wait", "impatient")).code).toBe(3);

  laptop.model.script(hang());
  const second = laptop.start(["chat", "-c", "work", "--cwd", laptop.repo, "--json", "second"]);
  await second.event("notice");
  slow.open();
  await laptop.model.received(1);
  expect(laptop.model.last.text).toContain("First answer.");
  await second.kill("SIGKILL");
  expect((await chat(desk, "-c", "work", "--no-wait", "third")).ended).toMatchObject({
    turn: 3,
    status: "completed",
  });
});
