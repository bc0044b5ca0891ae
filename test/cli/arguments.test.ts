import { expect, test } from "vitest";
import { query } from "../support/record.ts";
import { createWorld } from "../support/world.ts";

test("bad arguments exit 2, name their cause, and store nothing", async () => {
  const world = await createWorld();
  const cases = [
    [["sesions"], "Did you mean sessions?"],
    [["chat", "--acces", "full", "hi"], "--acces"],
    [["chat", "--access", "all", "hi"], "workspace-write"],
    [["chat", "--runtime", "codx", "hi"], 'no runtime "codx"'],
    [["chat", "--fallback", "nope", "hi"], 'no runtime "nope"'],
    [["chat", "--timeout", "soon", "hi"], "--timeout"],
    [["chat", "--budget", "0", "hi"], "--budget"],
    [["chat", "--cwd", "missing", "hi"], "missing is not a directory"],
    [["chat", "-s", "a", "-c", "b", "hi"], "--session and --continue"],
    [["chat", "-s", " ", "hi"], "name is empty"],
    [["chat", "-s", "a\nb", "hi"], "control character"],
    [["chat", "--user", "", "hi"], "user is empty"],
    [["chat", "  "], "prompt is empty"],
    [["chat", "two", "words"], "too many arguments"],
    [["sessions", "--limit", "0"], "--limit"],
    [["tokens", "--since", "2027-02-30"], "--since"],
    [["tokens", "--since", "01/02/2027"], "2027-01-31"],
  ];
  for (const [args, cause] of cases) {
    const { code, stdout, stderr } = await world.muster(args);
    expect({ args, code, stdout }).toEqual({ args, code: 2, stdout: "" });
    expect(stderr).toContain(cause);
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  const huge = await world.muster(["chat", "-"], { stdin: "x".repeat(5_000_000) });
  expect([huge.code, huge.stderr]).toEqual([2, expect.stringContaining("1,000,000")]);
  expect(await query(world, "sessions")).toEqual([]);
  expect(world.model.requests).toEqual([]);
});

test.each([
  ['runtme = "codex"', 'unknown key "runtme"'],
  ['[runtimes.codex]\ntransport = "pipe"', "runtimes.codex.transport"],
  ["[prices.big]\ninput = -1\noutput = 1", "prices.big.input"],
  ["\nruntime = codex", "line 2"],
  ['runtime = "codx"', 'no runtime "codx"'],
])("the setting %j exits 2 and is named", async (toml, cause) => {
  const world = await createWorld({ settings: null });
  world.write(`${world.musterHome}/config.toml`, toml);
  const { code, stderr } = await world.muster(["chat", "hi"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

test("settings saved with a byte-order mark and CRLF are read like any others", async () => {
  const world = await createWorld({ settings: null });
  world.write(
    `${world.musterHome}/config.toml`,
    '\ufeffruntime = "pi"\r\n\r\n[identity]\r\nuser = "ana"\r\n',
  );
  await world.muster([], { stdin: "piped to bare muster" });
  expect(await query(world, "sessions", "--user", "ana")).toMatchObject([{ runtime: "pi" }]);
});
