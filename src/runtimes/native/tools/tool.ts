import * as z from "zod/mini";
import type { ToolResult } from "../../../core/events.ts";
import { validate } from "../../../core/validate.ts";
import type { Policy } from "../../access/policy.ts";
import type { Shell } from "../../access/shell.ts";

export type Outcome = Omit<ToolResult, "type" | "id">;

interface ToolContext {
  policy: Policy;
  shell: Shell;
  signal: AbortSignal;
}

export interface NativeTool {
  name: string;
  description: string;
  inputSchema: object;
  /** May throw. A `refused` error is a denial. */
  run(input: object, context: ToolContext): Promise<Outcome>;
}

/** The most characters that a file tool returns at once. */
export const MAX_OUTPUT = 50_000;

export const described = <Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema =>
  schema.check(z.describe(description));

export function defineTool<Input>(tool: {
  name: string;
  description: string;
  input: z.ZodMiniType<Input>;
  run(input: Input, context: ToolContext): Promise<string | Outcome>;
}): NativeTool {
  const { name, description } = tool;
  const { $schema: _, ...inputSchema } = z.toJSONSchema(tool.input, { io: "input" });
  return {
    name,
    description,
    inputSchema,
    async run(input, context) {
      // Models often write null for an option that they leave out.
      const given = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
      const output = await tool.run(validate(tool.input, given, name), context);
      return typeof output === "string" ? { output, isError: false } : output;
    },
  };
}
