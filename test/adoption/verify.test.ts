import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findSession } from "../../src/session/find.ts";
import { SessionLog } from "../../src/session/log.ts";
import { readEvents } from "../../src/session/read.ts";
import { verifyStore } from "../../src/session/verify/verify.ts";
import { openServices, type Services } from "../../src/store/services.ts";
import { chat, query } from "../support/record.ts";
import { World } from "../support/scratch-world.ts";
import { run, say } from "../support/world.ts";

let world: World;
let copies = 0;

beforeAll(async () => {
  world = await World.create();
  world.model.script(run("touch $(seq 150)"), say("Made them."), say("Yes."));
  await chat(world, "-s", "work", "--runtime", "native", "--model", "responses/gpt-5.5", "Make files");
  await chat(world, "-c", "work", "All there?");
});

afterAll(() => world.close());

function copyOfHome() {
  const home = world.dir(`copy-${++copies}`);
  cpSync(world.musterHome, home, { recursive: true });
  return home;
}

async function faultsAfter(tamper: (services: Services) => Promise<unknown>) {
  const services = await openServices({ env: world.env, home: copyOfHome() });
  try {
    await tamper(services);
    return (await verifyStore(services)).faults;
  } finally {
    await services.store.close();
  }
}

test("a sound store passes", async () => {
  expect(await query(world, "verify")).toMatchObject({ ok: true, sessions: 1, receipts: 2, faults: [] });
});

test.each([
  [
    "an edited event",
    "update events set payload = replace(payload, 'Make', 'Take')",
    /^event 2 has been changed/,
  ],
  ["a changed time", "update events set at = at + 1 where seq = 4", /^event 4 has been changed or moved/],
  ["a removed event", "delete from events where seq = 3", /^event 3 is missing/],
  [
    "reordered events",
    "update events set seq = -seq where seq in (3, 4); update events set seq = 7 + seq where seq < 0",
    /^event 3 has been changed or moved/,
  ],
  ["a cut-off tail", "delete from events where seq > 5", /^event 6 is missing, with all/],
  ["a shortened session", "update sessions set last_seq = 5", /^event 6 lies past/],
  ["a changed head", "update sessions set head = 'x'", /is not the end/],
  ["a changed run", "update runs set output = output + 1 where turn = 2", /turn 2 on .* has output/],
  ["a moved run", "update runs set day = '2001-01-01'", /turn 1 on .* is filed under 2001/],
  ["a removed run", "delete from runs where turn = 1", /turn 1 on .* is missing/],
  ["a changed session total", "update session_spend set cost_usd = cost_usd + 0.01", /^its total is not/],
  ["a changed daily total", "update daily_spend set input = 1", /^the total of/],
  ["a removed session", "delete from sessions", /^the total of/],
])("catches %s", async (_, statements, message) => {
  const [first] = await faultsAfter(async ({ store }) => {
    for (const statement of statements.split("; ")) await sql.raw(statement).execute(store.db);
  });
  expect(first.message).toMatch(message);
});

test("catches a receipt that does not match its files, in a sound chain", async () => {
  const faults = await faultsAfter(async (services) => {
    const session = await findSession(services, "work");
    const [firstPage] = await readEvents(services.store.db, session.id, { types: ["changes"] });
    await new SessionLog(services, session).append([firstPage]);
  });
  expect(faults).toMatchObject([{ check: "receipt", session: "work" }]);
});

test("a damaged database file exits 1", async () => {
  const home = copyOfHome();
  const path = join(home, "muster.db");
  const bytes = readFileSync(path);
  bytes.write("wrok", bytes.indexOf("workwork") + 4);
  writeFileSync(path, bytes);
  const { code, stdout } = await world.muster(["verify"], { env: { MUSTER_HOME: home } });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^database: .*index/)]);
});
