import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bareTurn, RUNTIMES, transcriptsOf } from "../adoption/set-up.ts";
import { createWorld, run, say, think, together } from "../support/world.ts";
import { edit, edited, runs } from "./hostile.ts";
import { expectUsable, library } from "./set-up.ts";

test.for(RUNTIMES)("whatever a %s transcript holds, adoption leaves a sound session", async (runtime) => {
  const world = await createWorld();
  world.model.script(together(think("Look."), say("Looking."), run("echo heron")), say("A heron."));
  await bareTurn(world, runtime, "What bird is it?");
  const [muster, elsewhere] = [await library(world), await library(world, { home: world.dir("there") })];
  const [{ id }] = await muster.threads.list();
  const [path] = transcriptsOf(world, runtime);
  const lines = world.read(path).trim().split("\n");
  let threads = 0;

  // Each line is followed by edited copies of itself.
  const copies = fc.array(fc.array(edit, { maxLength: 3 }), {
    minLength: lines.length,
    maxLength: lines.length,
  });
  const property = fc.asyncProperty(copies, async (edits) => {
    const newId = id.slice(0, -6) + String(++threads).padStart(6, "0");
    let requests = 0;
    // A copy has ids of its own, or it would be a repeat, and no parent, or Pi's would be a rewind.
    const own = (line: string) =>
      line
        .replace(/"(?:msg_|resp_|req_|uuid":")/g, `$&${threads}.${requests++}.`)
        .replace('"parentId"', '"was"');
    const mangled = lines.flatMap((line, at) => [
      line,
      ...edits[at].map((each) => edited(JSON.parse(own(line)), each)),
    ]);
    const file = world.write(path.replace(id, newId), `${mangled.join("\n").replaceAll(id, newId)}\n`);

    const [{ session, error }] = await muster.threads.adopt([newId], { as: `thread ${threads}` });
    expect(error).toBeFalsy();
    const { turns } = await muster.sessions.show(session, { count: 99 });
    expect(turns.map(({ prompt }) => prompt)).toContain("What bird is it?");
    await expectUsable(muster, session, elsewhere);
    rmSync(file);
  });
  await fc.assert(property, runs(40));
  expect(await muster.verify()).toMatchObject({ ok: true, faults: [] });
});
