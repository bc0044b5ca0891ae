import { nativeRuntime } from "../../src/runtimes/native/index.ts";
import { conformance } from "./suite.ts";

conformance({ name: "native on Responses", runtime: nativeRuntime, model: "responses/gpt-5.5" });
conformance({ name: "native on Messages", runtime: nativeRuntime, model: "messages/claude-sonnet-4-5" });
conformance({ name: "native on Chat Completions", runtime: nativeRuntime, model: "chat/m" });
