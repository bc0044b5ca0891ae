import { stringify } from "smol-toml";
import { expect, test } from "vitest";
import { PROGRAM } from "../support/paths.ts";
import { say } from "../support/world.ts";
import { setUp } from "./set-up.ts";

test("Codex, run on its own, uses the memory through `muster mcp`, within the caller's lanes", async () => {
  const { world, model, memory, open, chat } = await setUp();
  await memory.add("The pager rota is in Heron");
  await (await open({ user: "bo" })).memory.add("The pager rota is in Osprey");
  await chat(["The flaky test was a leap second"]);
  const config = `${world.home}/.codex/config.toml`;
  const muster = {
    command: process.execPath,
    args: [PROGRAM, "mcp"],
    env: { MUSTER_HOME: world.musterHome },
    required: true,
    startup_timeout_sec: 60,
    default_tools_approval_mode: "approve",
  };
  world.write(config, `${world.read(config)}\n${stringify({ mcp_servers: { muster } })}`);

  // Codex describes an MCP server's tools only when asked, so the script names the server itself.
  const call = (name, input) => () => ({ calls: [{ namespace: "mcp__muster", name, input }] });
  model.script(
    call("recall", { query: "pager rota" }),
    call("search_sessions", { query: "flaky" }),
    call("remember", { text: "Quokka is the staging host" }),
    say("Done."),
  );
  const { code, stderr } = await world.spawn("codex", ["exec", "Look around"], { stdin: "" }).done;
  expect(code, stderr).toBe(0);
  expect(model.last.text).toMatch(/Heron.*leap second/s);
  expect(model.last.text).not.toContain("Osprey");
  expect(await memory.search("quokka")).toMatchObject([{ scopes: ["user", "workspace"], origin: "agent" }]);
});

test("it ends with its input, and does not start for an unknown session", async () => {
  const { world } = await setUp();
  expect(await world.muster(["mcp"], { stdin: "" })).toMatchObject({ code: 0, stdout: "" });
  expect((await world.muster(["mcp", "--session", "nope"])).code).toBe(4);
});
