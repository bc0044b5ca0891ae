import type { Command } from "commander";
import { withMuster } from "../invocation.ts";

export function define(mcp: Command): void {
  mcp
    .description("Serve the tools recall, remember and search_sessions to an MCP client, over stdio.")
    .option("--session <name>", "hold this session's lanes, in place of your own in this workspace")
    .action((options: { session?: string }) => withMuster(mcp, (muster) => muster.serveMcp(options)));
}
