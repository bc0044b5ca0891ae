import { changes } from "./changes.ts";
import { ledger } from "./ledger.ts";
import { memory } from "./memory.ts";
import type { Migration } from "./migration.ts";
import { sessions } from "./sessions.ts";
import { teams } from "./teams.ts";

/** In the order they run. A released migration never changes; add a new one at the end. */
export const MIGRATIONS: Migration[] = [sessions, ledger, changes, memory, teams];
