import { expect, test } from "vitest";
import { chat, inStore, timesIn } from "../support/record.ts";
import { createWorld, hang, until } from "../support/world.ts";

test("a prompt that a thread took just before Muster died is not sent to it again", async () => {
  const world = await createWorld();
  await chat(world, "-s", "work", "--runtime", "codex", "First heron");
  const [{ seen }] = await inStore(world, (db) => db.selectFrom("threads").select("seen").execute());
  world.model.script(hang());
  const killed = world.start(["chat", "-c", "work", "Second otter"]);
  await world.model.received(2);
  await killed.kill("SIGKILL");
  await until(() => world.processes().length === 0);
  // The moment is too short to hit, so take back what Muster noted after it.
  await inStore(world, (db) => db.updateTable("threads").set({ seen }).execute());

  await chat(world, "-c", "work", "Third stoat");

  for (const prompt of ["First heron", "Second otter", "Third stoat"])
    expect(timesIn(world.model.last.text, prompt), prompt).toBe(1);
});
