import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../test/support/paths.ts";
import { createWorld, run, say } from "../test/support/world.ts";

const npm = (cwd: string, ...args: string[]) => execFileSync("npm", args, { cwd, encoding: "utf8" });

function tarball(folder: string) {
  const output = npm(PROJECT, "pack", "--silent", "--pack-destination", folder);
  return join(folder, output.trim().split("\n").at(-1));
}

test.each([
  ["a tarball", tarball],
  ["a git URL", () => `git+file://${PROJECT}`],
])("installed from %s, Muster runs turns", { timeout: 600_000 }, async (_, source) => {
  const world = await createWorld();
  const prefix = world.dir("prefix");
  npm(world.root, "install", "--global", "--prefix", prefix, source(world.root));
  const muster = (...args: string[]) =>
    world.spawn(process.execPath, [join(prefix, "bin/muster"), ...args]).done;

  world.model.script(say("Noted."));
  const first = await muster("chat", "--json", "--session", "work", "Remember the number 42");
  expect(first.ended).toMatchObject({ status: "completed", runtime: "codex", text: "Noted." });

  // These two load files of their own from the package.
  for (const runtime of ["native", "pi"]) {
    world.model.script(run(`touch ${runtime}.txt`));
    const next = await muster("chat", "--json", "--continue", "work", "--runtime", runtime, "Make a file");
    expect(next.ended).toMatchObject({ status: "completed", runtime });
    expect(world.model.last.text).toContain("Remember the number 42");
    expect(world.exists(`${runtime}.txt`)).toBe(true);
  }
});

test("the library's examples type-check and run against the packed package", {
  timeout: 600_000,
}, async () => {
  const world = await createWorld();
  const project = world.dir("project");
  world.write(join(project, "package.json"), '{ "type": "module" }');
  npm(project, "install", tarball(world.root));
  const doc = readFileSync(join(PROJECT, "docs/library.md"), "utf8");
  const examples = [...doc.matchAll(/```ts\n(.*?)```/gs)].map(([, code], index) =>
    world.write(join(project, `example-${index}.ts`), code),
  );
  const types = ["--types", "node", "--typeRoots", join(PROJECT, "node_modules/@types")];
  const tsc = [
    join(PROJECT, "node_modules/.bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    ...types,
    ...examples,
  ];
  const compiled = await world.spawn(process.execPath, tsc, { cwd: project }).done;
  expect([compiled.code, compiled.stdout]).toEqual([0, ""]);

  world.model.script(say("Renamed."), say("Written."), run("echo short > NOTES.md"), say("Shortened."));
  const printed = [];
  for (const example of examples) {
    const { stdout, stderr } = await world.spawn(process.execPath, [example.replace(/ts$/, "js")]).done;
    printed.push(stdout + stderr);
  }
  expect(printed).toEqual([
    expect.stringMatching(/^Renamed.\ncompleted: \d+ tokens out\n$/),
    "Written.\nShortened.\n2 runs; the directory is in the after state\n",
    "That makes 1.\nThat makes 2.\n",
  ]);
  expect(world.model.last.text).toContain("Release notes go in NOTES.md");
});
