import { defineConfig } from "vitest/config";
import { POSTGRES_BIN } from "./test/postgres/programs.ts";

const onPostgres = (name: string, include: string[], login?: string) => ({
  extends: true as const,
  test: { name, include, provide: { login }, globalSetup: "test/postgres/global-setup.ts" },
});

// Some suites run again, unchanged, with a database for each world. Those that act as several users need the
// owner's login. The rest run as a member, under row-level security.
const POSTGRES = [
  onPostgres("postgres", ["postgres/*.test.ts"]),
  onPostgres(
    "postgres member",
    [
      "session/{continue,names,text,writers}.test.ts",
      "ledger/cost.test.ts",
      "adoption/store.test.ts",
      "context/sessions.test.ts",
    ],
    "ana",
  ),
  onPostgres(
    "postgres owner",
    [
      "session/store.test.ts",
      "memory/{commands,erasure,lanes,recall,search,workspaces}.test.ts",
      "web/lists.test.ts",
    ],
    "owner",
  ),
];

if (!POSTGRES_BIN)
  console.warn(
    "PostgreSQL 15 or later is not installed, so its tests will NOT run (apt install postgresql).",
  );

export default defineConfig({
  test: {
    dir: "test",
    projects: [
      { extends: true, test: { name: "sqlite", exclude: ["postgres/**", "**/node_modules/**"] } },
      ...(POSTGRES_BIN ? POSTGRES : []),
    ],
    // Most tests start real agent programs, which are slow on a busy machine.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
});
