import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { MusterError } from "../../core/errors.ts";
import type { Tool } from "../../core/tools.ts";
import { answerMcp } from "./answer.ts";

export interface LoopbackServer {
  url: string;
  /** Every request must carry it as its bearer token. */
  token: string;
  close(): void;
}

/** Serves `tools` over MCP's HTTP transport, to this machine only and for as long as one runtime runs. */
export async function serveLoopback(tools: Tool[]): Promise<LoopbackServer> {
  const token = randomUUID();

  async function respond(request: IncomingMessage, response: ServerResponse) {
    if (request.headers.authorization !== `Bearer ${token}`) return response.writeHead(403).end();
    if (request.method !== "POST") return response.writeHead(405, { allow: "POST" }).end();
    const answer = await answerMcp(tools, await json(request));
    if (!answer) return response.writeHead(202).end();
    return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  }

  // An `import` of node:http would also load the whole of `fetch`, on Node 22 and later.
  const server = process.getBuiltinModule("node:http").createServer((request, response) => {
    respond(request, response).catch(() => response.writeHead(400).end());
  });
  // A client that reuses a connection just as the server times it out would lose its call.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  if (typeof address !== "object" || !address) throw new MusterError("failed", "No loopback port is free.");
  return {
    url: `http://127.0.0.1:${address.port}/mcp`,
    token,
    close: () => server.close().closeAllConnections(),
  };
}
