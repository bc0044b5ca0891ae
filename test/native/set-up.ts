import { nativeRuntime } from "../../src/runtimes/native/index.ts";
import { setUp } from "../conformance/subject.ts";
import { call } from "../support/world.ts";

export const MODELS = ["responses/gpt-5.5", "messages/claude-sonnet-4-5", "chat/m"];

/** A world with the native runtime in it. `use` has the model call one tool, and gives the result. */
export async function native(worldOptions = {}, model?: string) {
  const parts = await setUp(
    { name: "native", runtime: nativeRuntime, model },
    { agents: [], ...worldOptions },
  );
  async function use(tool: string, input: object | string, options = {}) {
    parts.model.script(call(tool, input));
    const turn = await parts.turn("Go", options);
    return turn.of("tool.result")[0];
  }
  return { ...parts, use };
}
