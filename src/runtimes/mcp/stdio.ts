import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { type ListToolsResult, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { MusterError } from "../../core/errors.ts";
import type { Tool } from "../../core/tools.ts";
import { CAPABILITIES, callTool, listTools, SERVER } from "./definition.ts";

interface Streams {
  input: Readable;
  output: Writable;
}

/** Serves `tools` to any MCP client until `input` ends. This loads the MCP SDK, so import it lazily. */
export async function serveStreams(tools: Tool[], { input, output }: Streams, instructions?: string) {
  function createServer() {
    const server = new Server(SERVER, { capabilities: CAPABILITIES, instructions });
    server.setRequestHandler("tools/list", () => listTools(tools) as ListToolsResult);
    server.setRequestHandler("tools/call", ({ params }) => callTool(tools, params));
    return server;
  }
  // The SDK hangs up on a message that is too large, without a word to anyone.
  function onerror({ message }: Error) {
    if (/exceeded maximum size/.test(message))
      input.destroy(new MusterError("invalid", "An MCP message is larger than 10 MiB."));
  }
  const served = serveStdio(createServer, { transport: new StdioServerTransport(input, output), onerror });
  await finished(input, { writable: false }).finally(() => served.close());
}
