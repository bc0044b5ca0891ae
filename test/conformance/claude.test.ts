import { claudeRuntime } from "../../src/runtimes/claude/index.ts";
import { conformance } from "./suite.ts";

conformance({ name: "claude", runtime: claudeRuntime });
