import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { chat, query } from "../support/record.ts";
import { createWorld } from "../support/world.ts";
import { lasting } from "./readings.ts";

// These files are never remade or edited. A change of format needs a migration that passes this test.
const versions = readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name));
const ana = { settings: { identity: { user: "ana", roles: ["ops"] } } };

describe.each(versions)("what version %s stored", (version) => {
  const kept = (name: string) => join(import.meta.dirname, version, name);
  const answers = JSON.parse(readFileSync(kept("answers.json"), "utf8"));

  test("its home opens whole, verifies and continues", async () => {
    const world = await createWorld(ana);
    cpSync(kept("home"), world.musterHome, { recursive: true });
    for (const [reading, answer] of Object.entries(answers)) {
      const { stdout } = await world.muster([...reading.split(" "), "--json"]);
      expect(lasting(stdout), reading).toMatchObject(answer);
    }
    expect((await world.muster(["verify"])).code).toBe(0);
    const receipt = await world.muster(["receipt", "work", "--turn", "1"]);
    expect(receipt.stdout).toBe(readFileSync(kept("receipt.json"), "utf8"));
    expect((await world.muster(["changes", "work", "--turn", "1", "--patch"])).stdout).toContain(
      "+héllo 世界",
    );

    const { ended } = await chat(
      world,
      "-c",
      "work",
      "--cwd",
      world.repo,
      "--runtime",
      "codex",
      "When do we deploy?",
    );
    expect(ended).toMatchObject({ status: "completed", turn: 5 });
    for (const part of ["Wrote the greeting.", "Answer in plain words", "We deploy on Tuesdays"])
      expect(world.model.last.text).toContain(part);
  });

  test("its export imports whole", async () => {
    const world = await createWorld(ana);
    expect((await world.muster(["sessions", "import", kept("work.jsonl")])).code).toBe(0);
    const { turns, usage, costUsd } = answers["sessions show work --all"];
    expect(await query(world, "sessions", "show", "work", "--all")).toMatchObject({ turns, usage, costUsd });
    expect((await world.muster(["verify"])).code).toBe(0);
  });

  test("its receipt verifies", async () => {
    const world = await createWorld({
      files: { "README.md": "# Sample\nmore\n", "greeting.txt": "héllo 世界\n" },
    });
    expect((await query(world, "receipt", "verify", kept("receipt.json"))).state).toBe("after");
  });
});
