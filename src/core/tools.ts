/** Every runtime reports a call of Muster's tool `recall` as `mcp__muster__recall`, however it offered it. */
export const OWN_TOOL_PREFIX = "mcp__muster__";

/** Its input is a memory's text, so that is not stored either. */
export const REMEMBER_TOOL = "remember";

export interface ToolOutput {
  text: string;
  isError: boolean;
}

/**
 * A tool that Muster offers to the agent. It runs in the Muster process, bound to one session.
 *
 * The first line of its output names what it returned by id, and only that line is stored. The record so
 * never holds a second copy of a memory or a step, which erasing the first would miss.
 */
export interface Tool {
  name: string;
  description: string;
  /** A JSON Schema for the input, which is always an object. */
  inputSchema: { type: "object"; properties: Record<string, object>; required?: string[] };
  readOnly: boolean;
  /** Checks its own input, and never rejects: a mistake is an output with `isError`. */
  call(input: unknown): Promise<ToolOutput>;
}
