// Keeps a home, an export and a receipt made by this version in test/formats, for later versions to open.
import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import manifest from "../package.json" with { type: "json" };
import { call, fail, run, say } from "../src/demo/scripted-model/index.ts";
import { lasting, READINGS } from "../test/formats/readings.ts";
import { PROJECT } from "../test/support/paths.ts";
import { inStore } from "../test/support/record.ts";
import { World } from "../test/support/scratch-world.ts";

const kept = join(PROJECT, "test/formats", manifest.version);
const world = await World.create({ settings: { identity: { user: "ana", roles: ["ops"] } } });
const muster = async (...args: string[]) => (await world.muster(args)).stdout;

try {
  await muster("memory", "add", "Answer in plain words", "--pin");
  const { id } = JSON.parse(
    await muster("memory", "add", "We deploy on Mondays", "--scope", "role:ops", "--json"),
  );
  await muster("memory", "edit", id, "We deploy on Tuesdays");

  world.model.script(
    run("echo 'héllo 世界' > greeting.txt; echo more >> README.md"),
    say("Wrote the greeting."),
  );
  await muster("chat", "--session", "work", "Write a greeting before we deploy");
  world.model.script(call("remember", { text: "The greeting is bilingual" }), say("Noted."));
  await muster("chat", "--continue", "work", "--runtime", "claude", "Remember that");
  world.model.script(run("printf 'one\\0two'"), fail(500));
  await muster("chat", "--continue", "work", "--runtime", "pi", "This one fails");
  await muster("undo", "work", "--turn", "1", "--yes");
  await muster("sessions", "fork", "work", "retry", "--turn", "2");
  await muster("chat", "--continue", "retry", "--runtime", "native", "Try another way");

  const answers = {};
  for (const reading of READINGS) answers[reading] = lasting(await muster(...reading.split(" "), "--json"));
  rmSync(kept, { recursive: true, force: true });
  world.write(join(kept, "answers.json"), `${JSON.stringify(answers, null, 2)}\n`);
  world.write(join(kept, "work.jsonl"), await muster("sessions", "export", "work"));
  world.write(join(kept, "receipt.json"), await muster("receipt", "work", "--turn", "1"));

  for (const name of readdirSync(world.musterHome))
    if (!/^(muster\.db.*|cache|locks|runtimes|config\.toml)$/.test(name))
      cpSync(join(world.musterHome, name), join(kept, "home", name), { recursive: true });
  await inStore(world, async (db) => {
    // The last writer's label holds this machine's name.
    await db.updateTable("sessions").set({ writer: null }).execute();
    await sql`vacuum into ${join(kept, "home/muster.db")}`.execute(db);
  });
} finally {
  await world.close();
}
