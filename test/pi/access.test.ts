import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectCompleted } from "../conformance/subject.ts";
import { call, read, run, together, write } from "../support/world.ts";
import { setUpPi } from "./setup.ts";

const edit = (path: string) => call("edit", { path, edits: [{ oldText: "before", newText: "after" }] });

test("keeps a hidden file from the model, however its path is spelled", async () => {
  const { world, model, turn, agentFile, configurePi } = await setUpPi({
    env: { MOCK_API_KEY: "CLASSIFIED" },
  });
  const secret = world.write(join(world.musterHome, "secret.txt"), "CLASSIFIED");
  world.write(agentFile("auth.json"), '{"other":{"type":"api_key","key":"CLASSIFIED"}}');
  for (const name of ["link", "AGENTS.md", "it\u2019s"]) symlinkSync(secret, join(world.repo, name));
  configurePi({ defaultTools: ["+grep"] });
  const paths = [
    "link",
    "~/.muster/secret.txt",
    `file://${secret}`,
    agentFile("auth.json"),
    "it's",
    `@${secret}`,
  ];
  model.script(together(...paths.map(read), call("grep", { pattern: ".", path: secret }), run("env")));

  const result = await turn("Go");

  expectCompleted(result);
  expect(result.of("tool.result").map(({ isError }) => isError)).toEqual([...Array(7).fill(true), false]);
  expect(result.of("tool.result").filter(({ denied }) => denied)).toHaveLength(4);
  expect(model.last.text).not.toContain("CLASSIFIED");
});

test("edits in the workspace, and not through a link that a command has just made", async () => {
  const { world, model, turn } = await setUpPi({
    files: { "inside.txt": "before", "swapped.txt": "before" },
  });
  const outside = world.write(join(world.dir("outside"), "file.txt"), "before");
  model.script(
    together(
      run(`ln -sf ${outside} swapped.txt`),
      edit("swapped.txt"),
      write("swapped.txt", "after"),
      edit("inside.txt"),
      write("new/file.txt", "after"),
    ),
  );

  const result = await turn("Go");

  expect(result.of("tool.result").map(({ denied = false }) => denied)).toEqual([
    false,
    true,
    true,
    false,
    false,
  ]);
  expect([outside, "inside.txt", "new/file.txt"].map((path) => world.read(path))).toEqual([
    "before",
    "after",
    "after",
  ]);
});

test("denies commands where there is no sandbox, and says what to install", async () => {
  const { world, model, turn } = await setUpPi();
  world.write(join(world.bin, "bwrap"), "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1\n", 0o755);
  model.script(run("touch made"));

  const result = await turn("Go");

  expect(result.of("tool.result")).toMatchObject([{ denied: true }]);
  expect(result.of("notice")).toMatchObject([{ text: expect.stringContaining("install bubblewrap") }]);
  expect(world.exists("made")).toBe(false);
});

test("keeps Pi's compiled code out of the temp directory, which commands can write to", async () => {
  const { world, turn } = await setUpPi();
  expectCompleted(await turn("Go"));
  expect(readdirSync(world.env.TMPDIR)).toEqual([]);
});

test("leaves no background job behind under full access", async () => {
  const { world, model, turn } = await setUpPi();
  model.script(run("sleep 600 >/dev/null 2>&1 & env"));
  expectCompleted(await turn("Go", { access: "full" }));
  expect(model.last.text).not.toContain("MUSTER_PI_SETUP");
  expect(world.processes()).toEqual([]);
});
