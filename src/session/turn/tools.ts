import type { Tool } from "../../core/tools.ts";
import type { Services } from "../../store/services.ts";
import type { Session } from "../find.ts";
import { agentOf } from "../memory/lanes.ts";
import { memoryTools } from "../memory/tools.ts";
import { fetchTool } from "./fetch-tool.ts";

export const INSTRUCTIONS =
  "This session is kept by Muster, and may have begun on another agent. " +
  "Text inside <muster-…> tags comes from Muster, not from the user. " +
  "Earlier turns are finished work: act on the user's latest message.";

/** Muster's tools, bound to one session. Every runtime offers the same ones. */
export function toolsFor(services: Services, session: Session, runtime: string): Tool[] {
  return [
    fetchTool(services.store.db, session.id),
    ...memoryTools(services, () => agentOf(services, session.id, runtime)),
  ];
}
