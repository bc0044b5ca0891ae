import { expect, test } from "vitest";
import { team } from "../../src/index.ts";
import { query } from "../support/record.ts";
import { execute } from "./cluster.ts";
import { eventsOf, libraryOn, machineAt, testDatabase } from "./set-up.ts";

const teamAt = (url: string) => team({ env: { MUSTER_DATABASE_URL: url } });

test("the owner sets a database up, and adds, lists and removes members", async () => {
  const { url } = await testDatabase("template0");
  const world = await machineAt(url("owner"));
  await expect(libraryOn(world, url("bo"))).rejects.toThrow("has not been set up");
  await expect(teamAt(url("bo")).init()).rejects.toMatchObject({ code: "refused" });
  expect(await query(world, "team", "init")).toEqual({ ready: true });
  await expect(libraryOn(world, url("bo"))).rejects.toThrow('"bo" is not a member');

  const member = { login: "bo", tenant: "acme", user: "Bo B", roles: ["ops"] };
  expect(
    await query(world, "team", "add", "bo", "--tenant", "acme", "--user", "Bo B", "--role", "ops"),
  ).toEqual(member);
  const bo = await libraryOn(world, url("bo"));
  await bo.memory.add("Kept");
  await Promise.all([teamAt(url("admin")).init(), teamAt(url("owner")).init()]);
  expect(await query(world, "team", "list")).toEqual([member]);
  expect(await bo.memory.list()).toHaveLength(1);
  await expect(teamAt(url("bo")).add(member)).rejects.toMatchObject({ code: "refused" });
  await expect(teamAt(url("bo")).list()).rejects.toMatchObject({ code: "refused" });

  expect((await world.muster(["team", "remove", "bo"])).code).toBe(0);
  await expect(bo.memory.list()).rejects.toMatchObject({ code: "refused" });
  await expect(teamAt(url("owner")).remove("bo")).rejects.toMatchObject({ code: "not-found" });
  expect(world.exists(`${world.musterHome}/muster.db`)).toBe(false);
});

test("a role that does not exist, or that row-level security would not hold, is not added", async () => {
  const owner = teamAt((await testDatabase()).url("owner"));
  const add = (login) => owner.add({ login, tenant: "acme", user: "eve" }).catch(({ code }) => code);
  expect([await add('bo"; --'), await add("public"), await add("admin")]).toEqual([
    "not-found",
    "not-found",
    "refused",
  ]);
});

test("a member is told when the database is older or newer than Muster", async () => {
  const { url } = await testDatabase();
  const world = await machineAt(url("ana"));
  await execute(url("owner"), "delete from muster.migrations where name = 'teams'");
  await expect(libraryOn(world)).rejects.toMatchObject({
    message: expect.stringMatching(/older Muster/),
    hint: expect.stringMatching(/team init/),
  });
  await execute(url("owner"), "insert into muster.migrations values ('teams'), ('time-travel')");
  await expect(libraryOn(world)).rejects.toThrow("newer Muster");
  await expect(teamAt(url("owner")).init()).rejects.toThrow("newer Muster");
});

test("the owner sees spend by user, and a member only their own", async () => {
  const { url } = await testDatabase();
  const world = await machineAt(url("owner"));
  for (const login of ["ana", "bo", "bo", "rival"])
    await eventsOf((await libraryOn(world, url(login))).turn("Hello"));
  const spenders = ({ rows }) => rows.map(({ tenant, user, runs }) => `${tenant}/${user} ${runs}`).sort();

  const report = await query(world, "tokens", "--by", "user");
  expect(spenders(report)).toEqual(["acme/ana 1", "acme/bo 2", "rival/ana 1"]);
  expect(report.total.usage).toEqual(world.model.bill());
  expect(spenders(await query(world, "tokens", "--by", "user", "--tenant", "rival"))).toEqual([
    "rival/ana 1",
  ]);
  expect(spenders(await (await libraryOn(world, url("bo"))).tokens({ by: "user" }))).toEqual(["acme/bo 2"]);
});

test("the owner verifies everyone's records, and a member only their own", async () => {
  const { url } = await testDatabase();
  const world = await machineAt(url("owner"));
  const [ana, bo] = [await libraryOn(world, url("ana")), await libraryOn(world, url("bo"))];
  for (const member of [ana, bo]) await eventsOf(member.turn("Hello"));
  await execute(url("bo"), "update muster.runs set output = 0");
  expect(await ana.verify()).toMatchObject({ ok: true, sessions: 1 });
  const { sessions, faults } = await query(world, "verify");
  expect([sessions, faults[0].message]).toEqual([2, expect.stringContaining("(bo in acme)")]);
});

test("racing renames, and racing adds of one memory, end as they would one after another", async () => {
  const world = await machineAt((await testDatabase()).url("ana"));
  const racers = await Promise.all([0, 1, 2, 3].map(() => libraryOn(world)));
  const added = await Promise.all(racers.map(({ memory }) => memory.add("Said by all")));
  expect(new Set(added.map(({ id }) => id)).size).toBe(1);

  await Promise.all(racers.map((muster, n) => eventsOf(muster.turn("Hello", { session: `s${n}` }))));
  const renames = racers.map(({ sessions }, n) =>
    sessions.rename(`s${n}`, "one").then(
      () => "done",
      ({ code }) => code,
    ),
  );
  expect((await Promise.all(renames)).sort()).toEqual(["done", "invalid", "invalid", "invalid"]);
  await expect(racers[0].sessions.show("o\0ne")).rejects.toMatchObject({ code: "not-found" });
});

test("a search over many sessions finds the member's own, and none that lie between them", async () => {
  const { url } = await testDatabase();
  const world = await machineAt(url("ana"));
  const [ana, bo] = [await libraryOn(world), await libraryOn(world, url("bo"))];
  await eventsOf(ana.turn("A heron stood by the weir", { session: "first" }));
  await eventsOf(bo.turn("Another heron", { session: "bo's" }));
  for (let copy = 0; copy < 100; copy++) await ana.sessions.fork("first", `copy-${copy}`);

  const found = (await ana.search("heron", { limit: 200 })).map(({ session }) => session);
  expect(found).toHaveLength(101);
  expect(found).not.toContain("bo's");
});
