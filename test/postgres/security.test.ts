import { expect, test } from "vitest";
import { RULES } from "../../src/store/postgres/rules.ts";
import { chat, query, storeBytes } from "../support/record.ts";
import { run, say } from "../support/world.ts";
import { execute } from "./cluster.ts";
import { eventsOf, libraryOn, machineAt, psql, testDatabase } from "./set-up.ts";

const TABLES = Object.keys(RULES).filter((table) => table !== "migrations");
const DENIED = expect.stringMatching(/^ERROR: +(permission denied|new row violates row-level|must be owner)/);

/** A database in which Ana has a row in every table. Her session, scope and memory each have the id 1. */
async function withAnasRows() {
  const { url } = await testDatabase();
  const world = await machineAt(url("ana"));
  const ana = await libraryOn(world);
  const { id } = await ana.memory.add("The signing key is in Kestrel");
  await ana.memory.edit(id, { text: "The signing key is in Osprey" });
  world.model.script(run("echo > made"), say("Done."));
  await eventsOf((await ana.chat({ session: "work" })).turn("Where is the signing key?"));
  await execute(
    url("ana"),
    "set search_path = muster",
    "insert into places values (1, 'laptop', '/app', '/app')",
    "insert into moved values ('acme', 'ana', 'uid', '1')",
    "insert into requests values ('acme', 'ana', 1, 'request')",
    "insert into threads (session_id, tenant, user_name, machine, runtime, native_id) values (1, 'acme', 'ana', 'm', 'pi', 't')",
  );
  return { url, world, ana, as: (login, ...statements) => psql(world, url(login), statements) };
}

test("every table has row-level security and a rule, and nothing is granted to everyone", async () => {
  const { url } = await testDatabase();
  const tables = await execute(
    url("owner"),
    `select relname, relrowsecurity, has_table_privilege('stranger', oid, 'select, insert, update, delete, truncate') as open
     from pg_class where relnamespace = 'muster'::regnamespace and relkind not in ('i', 'S') order by 1`,
  );
  const expected = Object.keys(RULES).sort();
  expect(tables).toEqual(expected.map((relname) => ({ relname, relrowsecurity: true, open: false })));
});

test("in psql, another user or tenant reads, changes and deletes none of a member's rows", async () => {
  const { as, url } = await withAnasRows();
  const counts = TABLES.map((table) => `select '${table}' from ${table} limit 1`);
  const terms = `'{1}', '[{"all": ["sign"], "any": [], "limit": 9}]'`;
  const searches = [`select find_event_terms(${terms})`, `select find_memory_terms(${terms})`];
  expect(await as("ana", ...counts)).toEqual(TABLES);
  expect(await as("ana", ...searches)).toEqual([expect.stringMatching(/\d/), expect.stringMatching(/\d/)]);

  const dump = () => storeBytes({ env: { MUSTER_DATABASE_URL: url("owner") } }).replace(/^\\.*/gm, "");
  const before = dump();
  for (const login of ["bo", "rival"]) {
    expect(await as(login, ...counts, "select login from members")).toEqual(["members", login]);
    expect(await as(login, ...searches)).toEqual(["[]", "[]"]);
    await as(
      login,
      ...TABLES.flatMap((table) => [`delete from ${table}`, `truncate ${table} cascade`]),
      "update sessions set name = 'mine'",
      "update workspace_keys set workspace = 'mine'",
      "update scopes set workspace = 'mine'",
      "update locks set pid = 0",
    );
  }
  expect(dump()).toBe(before);
  expect(await as("stranger", "select from muster.sessions")).toEqual([DENIED]);
});

test("in psql, a member can insert no row of another's, in any table, nor give one of their own away", async () => {
  const { as, url, world } = await withAnasRows();
  const copies = [];
  for (const table of TABLES) {
    const [{ id, ...row }] = await execute(url("ana"), `select * from muster.${table} limit 1`);
    const record = `json_populate_record(null::${table}, $row$${JSON.stringify(row)}$row$)`;
    copies.push(`insert into ${table} (${Object.keys(row)}) select ${Object.keys(row)} from ${record}`);
  }
  for (const login of ["bo", "rival"]) expect(await as(login, ...copies)).toEqual(copies.map(() => DENIED));

  const bo = await libraryOn(world, url("bo"));
  await bo.memory.add("Mine");
  await eventsOf(bo.turn("Hello"));
  const forgeries = [
    "update sessions set user_name = 'ana'",
    "update workspace_keys set user_name = 'ana'",
    "update runs set session_id = 1",
    "update memories set scope_id = 1",
    "update memories set author = 'ana'",
    "update scopes set user_name = null",
    "update members set user_name = 'ana'",
    "update events set payload = '{}'",
    "delete from events",
    "insert into requests values ('acme', 'bo', 1, 'mine')",
    "insert into scopes (tenant, user_name, session_id, roles) values ('acme', 'bo', 1, '[]')",
    `insert into scopes (tenant, roles) values ('acme', '["ops"]')`,
    "insert into scopes (id, tenant, roles) overriding system value values (9, 'acme', '[]')",
    "alter table sessions disable row level security",
    "create table mine ()",
    "set role ana",
  ];
  expect(await as("bo", ...forgeries)).toEqual(forgeries.map(() => DENIED));
  expect(await as("bo", `insert into event_terms select ${2 ** 28 + 99}, id, '{x}' from sessions`)).toEqual([
    expect.stringContaining("violates check constraint"),
  ]);
});

test("shared memories follow their lanes in the database too, and a correction is always signed", async () => {
  const { url } = await testDatabase();
  const [hers, his] = [await machineAt(url("ana")), await machineAt(url("bo"))];
  const ana = await libraryOn(hers);
  // Her workspace is known before it has a remote, and his only after.
  const { id } = await ana.memory.add("Deploy on Fridays", { scopes: ["workspace"] });
  await ana.memory.add("Deploy with the root key", { scopes: ["role:ops"] });
  for (const world of [hers, his]) world.git("remote", "add", "origin", "https://example.com/shop.git");
  expect(await ana.memory.list()).toHaveLength(2);

  const bo = await libraryOn(his);
  expect(await bo.memory.search("deploy")).toMatchObject([{ id, author: "ana" }]);
  expect(
    await psql(his, url("bo"), ["select text from memories", `update memories set text = '"Never"'`]),
  ).toEqual(['"Deploy on Fridays"', expect.stringContaining("must be entered in the history")]);
  expect(await psql(his, url("rival"), ["select count(*) from memories"])).toEqual(["0"]);
  await bo.memory.edit(id, { text: "Deploy on Mondays" });
  expect(await ana.memory.get(id)).toMatchObject({
    text: "Deploy on Mondays",
    history: [{ replacedBy: "bo" }],
  });
});

test("flags and settings only narrow an identity", async () => {
  const { url } = await testDatabase();
  const world = await machineAt(url("ana"));
  const callerOf = (identity) =>
    libraryOn(world, undefined, identity).then(
      ({ caller }) => caller,
      ({ code }) => code,
    );
  const ana = { tenant: "acme", user: "ana" };
  expect(await callerOf({})).toEqual({ ...ana, roles: ["dev", "ops"] });
  expect(await callerOf({ ...ana, roles: ["dev"] })).toEqual({ ...ana, roles: ["dev"] });
  for (const more of [{ user: "bo" }, { tenant: "rival" }, { roles: ["root"] }])
    expect(await callerOf(more)).toBe("refused");
  world.configure({ identity: { tenant: "rival", user: "bo", roles: ["ops", "root"] } });
  expect(await callerOf({})).toEqual({ ...ana, roles: ["ops"] });
});

test.each(["codex", "claude", "pi", "native"])(
  "on %s, an agent finds the URL neither in its environment nor in any process that it can see",
  async (runtime) => {
    const url = (await testDatabase()).url("ana");
    const password = decodeURIComponent(new URL(url).password);
    const world = await machineAt(url, runtime);
    Object.assign(world.env, { PGPASSWORD: password, DATABASE_URL: url });
    // Only this world's own processes are looked at.
    const script = `env; for p in /proc/[0-9]*; do [ "$(readlink $p/cwd)" = "$PWD" ] && tr '\\0' '\\n' < $p/environ; done; true`;
    world.write("look.sh", script);
    world.model.script(run("sh look.sh 2>/dev/null | grep -E 'DATABASE|^PG|^HOME='"), say("Done."));
    expect((await chat(world, "-s", "work", "Look")).ended.status).toBe("completed");
    expect(world.model.last.results.join()).toContain("HOME=");
    expect(world.model.last.results.join()).not.toMatch(/DATABASE_URL|PGPASSWORD/);
  },
);

test.each(["codex", "claude", "pi", "native"])(
  "on %s, a password in a file logs Muster in without a warning, and is kept from the agent",
  async (runtime) => {
    const url = new URL((await testDatabase()).url("ana"));
    const password = decodeURIComponent(url.password);
    url.password = "";
    const world = await machineAt(url.href, runtime);
    expect((await world.muster(["sessions"])).stderr).toContain("asks for a password");
    const entries = `# Team\r\n*:*:*:bo:other\r\n127.0.0.1:${url.port}:*:ana:${password.replace("@", "\\@")}\r\n`;
    world.env.PGPASSFILE = world.write(`${world.home}/logins`, entries);
    for (const file of [".pgpass", ".pg_service.conf"]) world.write(`${world.home}/${file}`, password);
    world.write(`${world.home}/notes`, "in plain sight");
    world.write("look.sh", "cd; cat logins .pgpass .pg_service.conf notes");
    world.model.script(run("sh look.sh"), say(`It is ${password}`));

    const { stderr } = await chat(world, "-s", "work", "Look");
    expect(stderr).toBe("");
    expect(world.model.last.results.join()).toContain("in plain sight");
    expect(world.model.last.results.join()).not.toContain(password);
    expect((await query(world, "sessions", "show", "work")).turns[0].text).toBe("It is [REDACTED]");
    expect(world.read(world.env.PGPASSFILE)).toBe(entries);
  },
);

test("the password reaches neither the record nor an error", async () => {
  const url = (await testDatabase()).url("ana");
  const password = decodeURIComponent(new URL(url).password);
  const world = await machineAt(url);
  await chat(world, "-s", "work", `Log in with ${password} at ${url}`);
  expect((await query(world, "sessions", "show", "work")).turns[0].prompt).toBe(
    "Log in with [REDACTED] at [REDACTED]",
  );

  const { host } = new URL(url);
  for (const [MUSTER_DATABASE_URL, code] of [
    [`postgres://ana:hunter2@${host}/postgres`, 1],
    [`postgres://ana:hunter2@${host}/db?sslmode=verify-full&sslrootcert=hunter2.crt`, 1],
    [`postgres://ana:hun/ter2@${host}/db`, 2],
    [`postgres://ana:12/hunter2@${host}/db`, 2],
    [`postgres://ana:hunter2%@${host}/db`, 2],
    [`postgres://ana:12#hunter2@${host}/db`, 2],
    [`postgres://ana:12?hunter2@${host}/db`, 2],
    [`mysql://ana:hunter2@${host}/db`, 2],
    ["password=hunter2", 2],
  ]) {
    const result = await world.muster(["sessions"], { env: { MUSTER_DATABASE_URL } });
    expect([result.code, result.stderr]).toEqual([code, expect.stringContaining("MUSTER_DATABASE_URL")]);
    expect(result.stderr).not.toMatch(/ter2|127\.0/);
  }
});
