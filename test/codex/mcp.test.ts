import { once } from "node:events";
import { PassThrough } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { answerMcp } from "../../src/runtimes/mcp/answer.ts";
import { serveLoopback } from "../../src/runtimes/mcp/loopback.ts";
import { serveStreams } from "../../src/runtimes/mcp/stdio.ts";

const tools = [
  {
    name: "echo",
    description: "Repeats a word",
    inputSchema: { type: "object", properties: { word: { type: "string" } } },
    readOnly: true,
    call: async ({ word }) => ({ text: word, isError: false }),
  },
];

const message = (method, params = {}) => ({ jsonrpc: "2.0", id: 1, method, params });
const echo = message("tools/call", { name: "echo", arguments: { word: "héllo" } });

test("a runtime gets the same answers as the SDK gives", async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const served = serveStreams(tools, { input, output });
  const clientInfo = { name: "test", version: "1" };
  for (const request of [
    message("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }),
    message("ping"),
    message("tools/list"),
    echo,
    message("tools/call", { name: "missing" }),
  ]) {
    input.write(`${JSON.stringify(request)}\n`);
    const [line] = await once(output, "data");
    expect(await answerMcp(tools, request)).toEqual(JSON.parse(line));
  }
  input.end();
  await served;
});

test("a notification takes no answer, and an unknown method is an error", async () => {
  expect(await answerMcp(tools, { jsonrpc: "2.0", method: "notifications/initialized" })).toBeNull();
  expect(await answerMcp(tools, message("resources/list"))).toMatchObject({ error: { code: -32601 } });
});

test("the loopback server answers only the holder of its token, and outlives a bad request", async () => {
  const server = await serveLoopback(tools);
  onTestFinished(server.close);
  const post = (token, body) =>
    fetch(server.url, { method: "POST", headers: { authorization: `Bearer ${token}` }, body });

  expect((await post("another", JSON.stringify(echo))).status).toBe(403);
  expect((await post(server.token, "{")).status).toBe(400);
  const answer = await (await post(server.token, JSON.stringify(echo))).json();
  expect(answer.result.content).toEqual([{ type: "text", text: "héllo" }]);
});
