import { codexRuntime } from "../../src/runtimes/codex/index.ts";
import { conformance } from "./suite.ts";

conformance({ name: "codex", runtime: codexRuntime, guardsExistingSetup: true });
