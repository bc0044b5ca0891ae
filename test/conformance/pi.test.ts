import { piRuntime } from "../../src/runtimes/pi/index.ts";
import { conformance } from "./suite.ts";

conformance({ name: "pi", runtime: piRuntime });
