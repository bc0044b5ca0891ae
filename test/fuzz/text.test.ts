import fc from "fast-check";
import { expect, test } from "vitest";
import { mark, withoutMarked } from "../../src/core/marks.ts";
import { redact } from "../../src/core/secrets.ts";
import { answerMcp } from "../../src/runtimes/mcp/answer.ts";
import { findSession } from "../../src/session/find.ts";
import { toolsFor } from "../../src/session/turn/tools.ts";
import { openServices } from "../../src/store/services.ts";
import { chat } from "../support/record.ts";
import { createWorld } from "../support/world.ts";
import { edit, edited, runs, textOf } from "./hostile.ts";
import { library, unlessRefused } from "./set-up.ts";

test("no text breaks out of a mark", () => {
  const inside = textOf(
    "<",
    "/",
    ">",
    "muster-",
    "MUSTER-",
    "note",
    "</muster-note>",
    "\n</muster-note>\n",
    "<muster-a>\n",
  );
  const property = fc.property(fc.array(inside, { minLength: 1 }), inside, (blocks, rest) => {
    const prompt = `Go ${rest}`;
    expect(withoutMarked([...blocks.map((text) => mark("note", text)), prompt].join("\n\n"))).toBe(prompt);
  });
  fc.assert(property, runs(1000));
});

test("a key is redacted whatever surrounds it", () => {
  const around = textOf(
    ...[
      "sk-",
      "token",
      "_KEY",
      "=",
      ": ",
      "Bearer ",
      "://u:",
      "@",
      "a1b2c3d4",
      "[REDACTED]",
      "\\n",
      "eyJ",
      ".",
    ],
    ...["-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----"],
  );
  const body = "Zq7".repeat(12);
  const key = fc.constantFrom(`sk-ant-${body}`, `ghp_${body}`, `API_KEY=${body}`, `Bearer ${body}`);
  const property = fc.property(around, key, around, (before, key, after) => {
    const safe = redact(`${before} ${key} ${after}`);
    expect(safe).not.toContain(body);
  });
  fc.assert(property, runs(3000));
});

test("any text is a query, and its punctuation means nothing", async () => {
  const world = await createWorld();
  await chat(world, "--runtime", "native", "Where is the heron?");
  const muster = await library(world);
  await muster.memory.add("The heron is by the weir");
  const noise = textOf(
    "*",
    "AND ",
    "NOT ",
    "NEAR(",
    ")",
    ":",
    "^",
    "-",
    "'",
    "%",
    "{",
    "漢",
    "__proto__",
    "constructor",
  );
  const property = fc.asyncProperty(noise, async (query) => {
    await unlessRefused(() => muster.search(query));
    await unlessRefused(() => muster.memory.search(query));
    const signs = query.replace(/[^\0-\x7f]|\w/g, "");
    expect(await muster.search(`${signs}heron${signs}`)).toHaveLength(1);
    expect(await muster.memory.search(`${signs}heron${signs}`)).toHaveLength(1);
  });
  await fc.assert(property, runs(200));
});

test("every MCP request gets an answer", async ({ onTestFinished }) => {
  const world = await createWorld();
  await chat(world, "-s", "work", "--runtime", "native", "Where is the heron?");
  const services = await openServices({ env: world.env, cwd: world.repo });
  onTestFinished(() => services.store.close());
  const tools = toolsFor(services, await findSession(services, "work"), "native");
  const requests = tools.map(({ name, inputSchema }) => {
    const fields = Object.entries(inputSchema.properties).map(([key, { type }]) => [
      key,
      type === "string" ? "heron" : 1,
    ]);
    return { method: "tools/call", params: { name, arguments: Object.fromEntries(fields) } };
  });
  const property = fc.asyncProperty(fc.constantFrom(...requests), edit, async (request, change) => {
    const answer = await answerMcp(tools, { method: "ping", ...JSON.parse(edited(request, change)), id: 1 });
    expect(JSON.stringify(answer)).toMatch(/^{"jsonrpc":"2.0","id":1,"(?:result|error)":/);
  });
  await fc.assert(property, runs(500));
});
