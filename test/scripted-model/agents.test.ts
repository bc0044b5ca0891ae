import { expect, test } from "vitest";
import { createWorld, read, run, say, think, together, write } from "../support/world.ts";

const codex = ["exec", "--json", "-s", "workspace-write"];
const claude = ["-p", "--permission-mode", "dontAsk", "--allowedTools", "Bash,Read,Write"];

test.each([
  ["codex", [...codex, "-"]],
  ["codex", [...codex, "-m", "gpt-6.3-astra", "-"]],
  ["claude", claude],
  ["pi", ["-p"]],
])("one script drives the bare %s %j", async (agent, args) => {
  const world = await createWorld();
  const path = `${world.repo}/made.txt`;
  world.model.script(
    together(think("Start with a sum."), say("Adding."), run("echo $((6 * 7))")),
    write(path, "one\ntwo\n"),
    read(path),
    say("All ", "done."),
  );

  const { stdout } = await world.spawn(agent, args, { stdin: "add up" }).done;

  expect(stdout).toContain("All done.");
  expect(world.read(path)).toBe("one\ntwo\n");
  expect(world.model.last.prompt).toBe("add up");
  expect(world.model.last.results).toEqual([
    expect.stringContaining("42"),
    expect.any(String),
    expect.stringContaining("two"),
  ]);
  expect(world.model.last.charge.cacheRead).toBeGreaterThan(world.model.last.charge.input);
});
