import fc from "fast-check";
import { expect, inject, onTestFinished, test } from "vitest";
import { placeOf } from "../../src/session/checkout.ts";
import { createSession } from "../../src/session/create.ts";
import { SessionLog } from "../../src/session/log.ts";
import { memoryApi } from "../../src/session/memory/api.ts";
import { Recall } from "../../src/session/memory/recall.ts";
import { searchSessions } from "../../src/session/memory/search.ts";
import { toolsFor } from "../../src/session/turn/tools.ts";
import { openServices } from "../../src/store/services.ts";
import { createWorld } from "../support/world.ts";

// Both databases run the same queries, and on PostgreSQL each is a round trip: a tenth shows that they agree.
const STORES = inject("login") ? 25 : 250;
const STEPS = 40;

const roles = fc.subarray(["dev", "ops"]);
const steps = fc.array(
  fc.record({
    tenant: fc.constantFrom("a", "a", "b"),
    user: fc.constantFrom("ana", "ana", "bo"),
    place: fc.constantFrom(0, 1),
    roles: fc.option(roles, { freq: 3 }),
    session: fc.nat(),
    write: fc.constantFrom("add", "add", "pin", "remember", "session"),
    scopes: fc.subarray(["user", "workspace", "session", "role:dev", "role:ops"], { maxLength: 3 }),
    read: fc.constantFrom("list", "search", "get", "recall", "tool", "search tool", "search sessions"),
    inSession: fc.boolean(),
  }),
  { minLength: STEPS, maxLength: STEPS },
);

// The reference model. Lanes are strings, and a reader sees whatever needs only lanes that it holds.
const lanesOf = ({ tenant, user, place, roles }) => [
  `tenant:${tenant}`,
  `user:${user}`,
  `workspace:${place}`,
  ...(roles ?? []).map((role) => `role:${role}`),
];
const continued = (session, { roles }) => [
  ...session.needs.filter((lane) => !lane.startsWith("role:") || !roles || roles.includes(lane.slice(5))),
  `session:${session.row.name}`,
];
const seenBy = (held, things) => things.filter(({ needs }) => needs.every((lane) => held.includes(lane)));

const marksOf = (things) => things.map(({ mark }) => mark).sort();
const marksIn = (result) => [...new Set(JSON.stringify(result).match(/mark\d+/g))].sort();
const callTool = (services, session, name, input) =>
  toolsFor(services, session.row, "native")
    .find((tool) => tool.name === name)
    .call(input);

async function write(services, step, { session, held, mark, memories, sessions }) {
  const text = `shared ${mark}`;
  if (step.write === "session") {
    const row = await createSession(services.store.db, services, `s${sessions.length}`, {
      ...placeOf(services.cwd),
      runtime: "native",
    });
    const turn = [
      { type: "turn.started", runtime: "native" },
      { type: "prompt", text },
    ];
    await new SessionLog(services, row).append([...turn, turn[0]]);
    sessions.push({ row, mark, needs: lanesOf(step) });
  } else if (step.write === "remember" && session) {
    const { text: answer } = await callTool(services, session, "remember", { text });
    const needs = held.filter((lane) => !lane.startsWith("workspace:"));
    memories.push({ id: /as (\w+)/.exec(answer)[1], mark, needs });
  } else {
    const kinds = ["tenant", ...step.scopes.filter((scope) => scope !== "session" || session)];
    const writer = kinds.includes("session") ? held : lanesOf(step);
    const needs = kinds.map((kind) => writer.find((lane) => lane.startsWith(kind)));
    const scopes = kinds.map((kind) => (kind === "session" ? `session:${session.row.name}` : kind));
    const pinned = step.write === "pin";
    const added = await memoryApi(services)
      .add(text, { scopes, pinned })
      .catch((error) => error);
    expect(added.code).toBe(needs.includes(undefined) ? "refused" : undefined);
    if (added.id) memories.push({ id: added.id, mark, needs, pinned });
  }
}

async function read(services, step, { session, held, own, memories, sessions }) {
  const memory = memoryApi(services);
  const options = { session: step.inSession ? session?.row.name : undefined, limit: 50 };
  const visible = marksOf(seenBy(options.session ? held : lanesOf(step), memories));
  if (step.read === "search") {
    expect(marksIn(await memory.search("shared", options))).toEqual(visible);
  } else if (step.read === "get" && memories.length > 0) {
    const one = memories[step.session % memories.length];
    const owner = own.find(({ row }) => one.needs.includes(`session:${row.name}`));
    const expected = seenBy(owner ? continued(owner, step) : lanesOf(step), [one]);
    expect(marksIn(await memory.get(one.id).catch((error) => error.message))).toEqual(marksOf(expected));
  } else if (step.read === "search sessions") {
    const expected = own.flatMap((one) => seenBy(continued(one, step), [one]));
    expect(marksIn(await searchSessions(services, "shared", { limit: 50 }))).toEqual(marksOf(expected));
  } else if (step.read === "recall" && session) {
    const recall = await Recall.open(
      { services, session: session.row, prompt: "shared" },
      { name: "native" },
    );
    const sent = marksIn(await recall.notes({ resumed: false }));
    const allowed = seenBy(held, memories);
    expect(marksOf(allowed)).toEqual(expect.arrayContaining(sent));
    expect(sent).toEqual(expect.arrayContaining(marksOf(allowed.filter(({ pinned }) => pinned))));
  } else if (step.read.endsWith("tool") && session) {
    const [name, things] = step.read === "tool" ? ["recall", memories] : ["search_sessions", sessions];
    const output = await callTool(services, session, name, { query: "shared", limit: 50 });
    expect(marksIn(output)).toEqual(marksOf(seenBy(held, things)));
  } else expect(marksIn(await memory.list(options))).toEqual(visible);
}

// Every step writes and then reads, so each of the cases has a store, a caller and a continuation of its own.
test(`in ${STORES * STEPS} random cases, every way of reading agrees with a model of the lanes`, async () => {
  const world = await createWorld({ agents: [] });
  const places = [world.repo, world.dir("other")];
  const opened = await openServices({ env: world.env });
  onTestFinished(() => opened.store.close());
  let stores = 0;

  const property = fc.asyncProperty(steps, async (steps) => {
    const [memories, sessions] = [[], []];
    stores++;
    for (const [index, step] of steps.entries()) {
      const caller = { tenant: step.tenant + stores, user: step.user, roles: step.roles };
      const services = { ...opened, caller, cwd: places[step.place] };
      const state = () => {
        const own = sessions.filter(
          ({ row }) => row.tenant === caller.tenant && row.user_name === caller.user,
        );
        const session = own[step.session % own.length];
        return { own, session, held: session && continued(session, step), memories, sessions };
      };
      await write(services, step, { ...state(), mark: `mark${index}` });
      await read(services, step, state());
    }
  });
  await fc.assert(property, { numRuns: STORES, seed: 5, endOnFailure: true });
}, 300_000);
