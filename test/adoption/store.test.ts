import { expect, test } from "vitest";
import { query } from "../support/record.ts";
import { createWorld } from "../support/world.ts";
import { Rollout } from "./rollout.ts";
import { exchanges, spent } from "./set-up.ts";

test("adopting, exporting, importing and verifying work on this database", async () => {
  const world = await createWorld();
  const [thread, helper, other] = [new Rollout(1), new Rollout(2, 2), new Rollout(3)];
  thread.write(world, thread.header(world.repo), thread.exchange("First", "A heron\0."));
  helper.write(
    world,
    helper.header(world.repo, { parent_thread_id: thread.id }),
    helper.exchange("Help", "Yes."),
  );
  other.write(world, other.header("/gone"), other.exchange("Other", "An egret."));
  expect(await query(world, "adopt", "--all")).toMatchObject([{ status: "adopted" }, { status: "adopted" }]);
  thread.append(world, thread.exchange("Second", "Two."));
  helper.append(world, helper.request(5));
  expect(await query(world, "adopt", thread.id)).toMatchObject([{ status: "updated", cwd: world.repo }]);
  expect(await query(world, "search", "egret")).toMatchObject([{ session: "other" }]);

  const { stdout } = await world.muster(["sessions", "export", "first"]);
  await world.muster(["sessions", "import", "-", "--as", "copy"], { stdin: stdout });
  expect(await exchanges(world, "copy")).toEqual([
    ["First", "A heron\0."],
    ["Second", "Two."],
  ]);
  expect((await spent(world)).input).toBe(4005);
  expect(await query(world, "verify")).toMatchObject({ ok: true, sessions: 3, erased: 4 });

  await query(world, "sessions", "delete", "first", "--yes");
  expect(await query(world, "adopt", thread.id)).toMatchObject([{ status: "adopted", turns: 2 }]);
  expect((await spent(world)).input).toBe(4005);
});
