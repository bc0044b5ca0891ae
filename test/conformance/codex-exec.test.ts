import { codexRuntime } from "../../src/runtimes/codex/index.ts";
import { conformance } from "./suite.ts";

conformance({
  name: "codex exec",
  runtime: codexRuntime,
  guardsExistingSetup: true,
  settings: { runtimes: { codex: { transport: "exec" } } },
});
