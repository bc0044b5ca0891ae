import type { Services } from "../../store/services.ts";
import type { MoveReport } from "./types.ts";

/** A move under way, from the `local` SQLite store to the `team`'s. */
export interface Moving {
  local: Services;
  team: Services;
  /** The version of each session and memory that an earlier move copied, by `uid`. */
  earlier: Map<string, string>;
  /** The team's ids, by the local ones. */
  workspaces: Map<string, string>;
  sessionIds: Map<number, number>;
  report: MoveReport;
}
