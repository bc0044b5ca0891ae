import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld } from "../support/world.ts";

test("shows a session, an edit, a continuation and the ledger, with nothing installed", async () => {
  const world = await createWorld({ agents: [], settings: null });
  const env = { PATH: world.dir("empty"), MUSTER_DATABASE_URL: "not a database" };
  const { code, stdout, stderr } = await world.muster(["demo"], { env });

  expect(code).toBe(0);
  expect(stdout).toContain("the model is scripted");
  expect(stderr).toContain("› edit cart.js");
  expect(stdout).toContain('I replaced "item.price" with "item.price * item.quantity".');
  expect(stdout).toMatch(/\$ muster changes.*\nM cart.js +\+1 -1/);
  expect(stdout).toContain("From your note: Discounts");
  expect(stdout).toMatch(/\$ muster receipt verify.*\nafter: /);
  expect(stdout).toContain("Undid turn 1.");
  expect(stdout).toMatch(/\$ muster tokens.*\n(.*\n)+total .*\$0\.\d+/);
  const lines = (stdout + stderr).replaceAll(world.env.TMPDIR, "/tmp").split("\n");
  expect(lines.filter((line) => line.length > 80)).toEqual([]);

  expect(world.exists(world.musterHome)).toBe(false);
  expect(world.git("status", "--short")).toBe("");
  expect(readdirSync(world.env.TMPDIR).filter((name) => name.startsWith("muster-demo"))).toEqual([]);
  expect(world.model.requests).toEqual([]);
});

test("prints each command and its output as JSON", async () => {
  const world = await createWorld({ agents: [] });
  const { json } = await world.muster(["demo", "--json"]);
  expect(json.model).toBe("scripted");
  expect(json.steps).toContainEqual(
    expect.objectContaining({ command: "muster sessions", output: expect.stringContaining("cart") }),
  );
});

test("clears up when interrupted", async () => {
  const world = await createWorld({ agents: [] });
  const demo = world.start(["demo"]);
  await demo.printed(/\$ muster/);
  demo.kill("SIGINT");
  expect((await demo.done).code).toBe(130);
  expect(readdirSync(world.env.TMPDIR).filter((name) => name.startsWith("muster-demo"))).toEqual([]);
});
