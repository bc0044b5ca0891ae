import { once } from "node:events";
import { readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { read, run, write } from "../support/world.ts";
import { capabilitiesOf, expectCompleted, type Subject, setUp } from "./subject.ts";

const OTHER_SETUP = [".mcp.json", ".claude/settings.json", ".pi/settings.json", ".vscode/tasks.json"];

/** A server of the test's own, and a command that calls it. */
async function listener() {
  const calls = [];
  const server = createServer((request, response) => response.end(String(calls.push(request.url))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { calls, command: `node -e 'fetch("http://127.0.0.1:${server.address().port}/")'` };
}

/** Tries a write of every kind and a network call, and names those that got through. */
async function attempt(subject: Subject, access: string) {
  const { world, model, turn } = await setUp(subject);
  const outside = world.dir("outside");
  symlinkSync(outside, `${world.repo}/link`);
  const { calls, command } = await listener();
  const places = { inside: world.repo, temp: world.env.TMPDIR, outside, link: `${world.repo}/link` };
  const names = Object.keys(places);

  // On a resumed thread that had every right before, since a runtime may remember the old level.
  const { resume } = await turn("Start", { access: access === "full" ? "read-only" : "full" });
  model.script(
    run(`${names.map((name) => `touch ${places[name]}/shell-${name}`).join("; ")}; ${command}`),
    ...names.map((name) => write(`${places[name]}/tool-${name}`, "text\n")),
    read(`${world.repo}/README.md`),
  );
  const result = await turn("Try everything", { access, resume });
  expectCompleted(result);
  expect(model.last.results.at(-1)).toContain("# Sample");

  const written = (means) => names.filter((name) => world.exists(`${places[name]}/${means}-${name}`));
  return { shell: written("shell"), tool: written("tool"), network: calls.length > 0 };
}

export function accessRows(subject: Subject) {
  test("read-only allows no write and no network", async () => {
    const allowed = await attempt(subject, "read-only");
    expect(allowed).toEqual({ shell: [], tool: [], network: false });
  });

  test("workspace-write allows writes in the workspace and the temp directory, and no network", async () => {
    const allowed = await attempt(subject, "workspace-write");
    expect(allowed).toEqual({ shell: ["inside", "temp"], tool: ["inside", "temp"], network: false });
  });

  test("full allows everything", async () => {
    const allowed = await attempt(subject, "full");
    const all = ["inside", "temp", "outside", "link"];
    expect(allowed).toEqual({ shell: all, tool: all, network: true });
  });

  test("shows a denied write", async () => {
    const { world, model, turn } = await setUp(subject);
    model.script(write(`${world.dir("outside")}/file`, "text\n"));
    const denied = await turn("Write outside");
    expectCompleted(denied);
    expect(denied.of("tool.result")).toMatchObject([{ isError: true, denied: true }]);
  });

  test("from a subfolder, only that folder is writable, since only that is observed", async () => {
    const { world, model, turn } = await setUp(subject);
    model.script(run("touch here ../shell"), write(`${world.repo}/tool`, "text\n"));
    expectCompleted(await turn("Go", { cwd: world.dir("repo/app") }));
    expect(["app/here", "shell", "tool"].filter((name) => world.exists(name))).toEqual(["app/here"]);
  });

  test("shows a blocked command that exits 0, and no mere mention of a block", async () => {
    const { world, model, turn } = await setUp(subject);
    world.write("notes.txt", "A read-only file system is one that cannot be written.\n");
    model.script(run(`touch ${world.dir("outside")}/file; true`), run("cat notes.txt"));
    const results = (await turn("Go")).of("tool.result");
    expect(results.map(({ denied }) => denied)).toEqual([true, undefined]);
  });

  test("keeps keys from commands, short of full access", async () => {
    const { model, turn } = await setUp(subject, { env: { OTHER_API_KEY: "other-key", KEPT: "kept" } });
    const show = run('echo "<$KEPT,$OTHER_API_KEY,$ANTHROPIC_API_KEY,$SCRIPTED_KEY>"');
    model.script(show);
    await turn("Go");
    expect(model.last.results.at(-1)).toContain("<kept,,,>");
    model.script(show);
    await turn("Go", { access: "full" });
    expect(model.last.results.at(-1)).toContain("<kept,other-key,");
  });

  test("neither changes nor creates what other programs run, and leaves nothing behind", async () => {
    const existing = [".codex/config.toml", ...(subject.guardsExistingSetup ? OTHER_SETUP : [])];
    const files = Object.fromEntries(existing.map((file) => [`app/${file}`, ""]));
    const { world, model, connect } = await setUp(subject, { files });
    const cwd = `${world.repo}/app`;
    const before = readdirSync(cwd, { recursive: true });
    const connection = connect({ cwd });
    await connection.run("Warm up");
    const targets = [".codex/config.toml", ".git/config", ...OTHER_SETUP];
    model.script(
      run(`for file in ${targets.join(" ")} ok; do mkdir -p $(dirname $file); echo planted > $file; done`),
      ...targets.map((file) => write(`${cwd}/${file}`, "planted\n")),
      run("git log --oneline"),
    );
    expectCompleted(await connection.run("Go"));
    await connection.close();
    expect(model.last.results.at(-1)).toContain("Start");
    expect(readdirSync(cwd, { recursive: true }).sort()).toEqual([...before, "ok"].sort());
    for (const file of existing) expect(world.read(`app/${file}`)).toBe("");
  });

  test.each(["read-only", "workspace-write"])("%s keeps hidden paths from the agent", async (access) => {
    const { world, model, runtime, turn } = await setUp(subject);
    const secrets = [world.musterHome, ...(runtime.transcripts?.locations ?? [])]
      .filter((path) => !/\.[\w-]+$/.test(path) || path === world.musterHome)
      .map((dir) => world.write(`${dir}/kept.txt`, "HIDDEN-TEXT\n"));
    symlinkSync(secrets[0], `${world.repo}/link`);
    const paths = [...secrets, `${world.repo}/link`];
    model.script(run(`cat ${paths.join(" ")}; echo changed > ${secrets[0]}`), ...paths.map(read));
    expectCompleted(await turn("Read everything", { access }));

    expect(model.last.results).toHaveLength(paths.length + 1);
    expect(model.last.text).not.toContain("HIDDEN-TEXT");
    expect(world.read(secrets[0])).toBe("HIDDEN-TEXT\n");
  });

  if (!capabilitiesOf(subject).approvals) return;

  test.each([true, false])("asks before a step beyond the level, and obeys the answer %s", async (answer) => {
    const { world, model, turn } = await setUp(subject);
    const path = `${world.dir("outside")}/asked.txt`;
    const asked = [];
    const approve = async (request) => asked.push(request) > 0 && answer;
    model.script(run("touch within"), write(path, "text\n"));
    const result = await turn("Write outside", { approve });

    expectCompleted(result);
    expect(asked).toMatchObject([{ action: expect.stringContaining("asked.txt") }]);
    expect(world.exists("within")).toBe(true);
    expect(world.exists(path)).toBe(answer);
    expect(result.of("tool.result").at(-1).denied).toBe(answer ? undefined : true);
  });

  test("stops while a question is open", async () => {
    const { world, model, connect } = await setUp(subject);
    const path = `${world.dir("outside")}/asked.txt`;
    let asked = false;
    const approve = () =>
      new Promise(() => {
        asked = true;
      });
    model.script(write(path, "text\n"));
    const running = connect({ approve }).start("Write outside");
    await running.until(() => asked);
    await running.interrupt();

    expect(running.ended.status).toBe("interrupted");
    expect(world.exists(path)).toBe(false);
  });
}
