import { serveStreams } from "../../runtimes/mcp/stdio.ts";
import type { Services } from "../../store/services.ts";
import { heldIn } from "./lanes.ts";
import { memoryTools } from "./tools.ts";

const INSTRUCTIONS = "Muster's memory of this project, and a search of earlier sessions in it.";

/** Serves the memory tools on the process's stdin and stdout, until stdin ends. */
export async function serveMcp(services: Services, session: string | undefined): Promise<void> {
  const agent = async () => ({ held: await heldIn(services, session), turn: null, viewer: null });
  // A mistyped session should stop the server from starting, not fail each call.
  await agent();
  await serveStreams(
    memoryTools(services, agent),
    { input: process.stdin, output: process.stdout },
    INSTRUCTIONS,
  );
}
