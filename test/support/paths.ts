import { join, resolve } from "node:path";

export const PROJECT = resolve(import.meta.dirname, "../..");
export const PROGRAM = join(PROJECT, "dist/muster.cjs");
export const AGENT_BIN = join(PROJECT, "test/agents/node_modules/.bin");
