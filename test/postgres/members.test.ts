import { join } from "node:path";
import { expect, test } from "vitest";
import { bareTurn, exchanges } from "../adoption/set-up.ts";
import { PROJECT } from "../support/paths.ts";
import { chat, query } from "../support/record.ts";
import { say } from "../support/world.ts";
import { relayTo } from "./relay.ts";
import { machineAt, testDatabase } from "./set-up.ts";

test("clones of one remote share workspace memories within a tenant, however each came by it", async () => {
  const { url } = await testDatabase();
  const [ana, bo, rival] = await Promise.all(["ana", "bo", "rival"].map((login) => machineAt(url(login))));
  await ana.muster(["memory", "add", "The cache is Osprey", "--scope", "workspace"]);
  ana.git("remote", "add", "origin", "git@example.com:acme/app.git");
  await ana.muster(["memory", "add", "The cache key is mine", "--scope", "workspace", "--scope", "user"]);
  for (const world of [bo, rival]) world.git("remote", "add", "origin", "https://example.com/acme/app");
  await bo.muster(["memory", "add", "The cache is cleared on Fridays", "--scope", "workspace"]);

  for (const world of [ana, bo, rival]) await chat(world, "-s", "work", "What of the cache?");
  const recalled = ({ model }) => model.last.text.match(/Osprey|is mine|Fridays/g)?.sort();
  expect([ana, bo, rival].map(recalled)).toEqual([
    ["Fridays", "Osprey", "is mine"],
    ["Fridays", "Osprey"],
    undefined,
  ]);
  expect((await bo.muster(["memory", "list", "--json"], { cwd: bo.repository("other") })).json).toEqual([]);
});

test.each(["request", "answer"] as const)(
  "adopt and import end clearly when a commit's %s is lost, and store each thing once",
  async (lost) => {
    const { url } = await testDatabase();
    const relay = await relayTo(url("ana"));
    const world = await machineAt(relay.url);
    /** Loses the first commit of the first run, and runs an adoption again when it says so. */
    async function despiteLoss(args: string[], options = {}) {
      let commits = 0;
      relay.onCommit = () => (commits++ === 0 ? lost : undefined);
      const { code, stderr } = await world.muster(args, options);
      if (lost === "answer" || args.includes("import")) return expect(code, stderr).toBe(0);
      expect([code, stderr]).toEqual([1, expect.stringMatching(/connection.*was lost.*again/s)]);
      expect((await world.muster(args, options)).code).toBe(0);
    }
    world.model.script(say("Noted."));
    await bareTurn(world, "codex", "Remember the heron");
    await despiteLoss(["adopt", "--all"]);
    const [{ name }] = await query(world, "sessions");
    const stdin = (await world.muster(["sessions", "export", name])).stdout;
    await despiteLoss(["sessions", "import", "-", "--as", "copy"], { stdin });

    for (const session of [name, "copy"])
      expect(await exchanges(world, session)).toEqual([["Remember the heron", "Noted."]]);
    expect((await query(world, "tokens")).total.usage).toEqual(world.model.bill());
    expect(await query(world, "verify")).toMatchObject({ ok: true, sessions: 2 });
  },
);

test("importing a colleague's export adds nothing to the tenant's spend", async () => {
  const { url } = await testDatabase();
  const [ana, bo, rival, owner] = await Promise.all(
    ["ana", "bo", "rival", "owner"].map((login) => machineAt(url(login))),
  );
  await chat(ana, "-s", "work", "Begin");
  const stdin = (await ana.muster(["sessions", "export", "work"])).stdout;
  for (const world of [bo, rival]) await world.muster(["sessions", "import", "-"], { stdin });

  expect(await exchanges(bo, "work")).toEqual([["Begin", "Done."]]);
  for (const tenant of ["acme", "rival"])
    expect((await query(owner, "tokens", "--by", "user", "--tenant", tenant)).total.usage).toEqual(
      ana.model.bill(),
    );
  expect(await query(owner, "verify")).toMatchObject({ ok: true, sessions: 3 });
});

test.each(["SQLite", "PostgreSQL"])(
  "on %s the library prints nothing, and closing it in the middle of a turn lets the process exit",
  async (store) => {
    const world = await machineAt(store === "SQLite" ? undefined : (await testDatabase()).url("ana"));
    const script = `
      const muster = await (await import(process.argv[1])).openMuster();
      await Promise.all(["a", "b", "c"].map((text) => muster.memory.add(text)));
      for (const runtime of ["native", "codex", "claude", "pi"])
        for await (const _ of (await muster.chat({ session: runtime, runtime })).turn("Go"));
      await Promise.all([muster.search("go"), muster.tokens(), muster.verify()]);
      await muster.turn("Go")[Symbol.asyncIterator]().next();
      await muster.close();`;
    const args = ["--input-type=module", "--eval", script, join(PROJECT, "dist/index.js")];
    expect(await world.spawn(process.execPath, args).done).toMatchObject({ code: 0, stdout: "", stderr: "" });
    expect(world.processes()).toEqual([]);
  },
);
