import * as z from "zod/mini";
import { MAX_SECONDS } from "../../access/shell.ts";
import { defineTool, described } from "./tool.ts";

export const bash = defineTool({
  name: "bash",
  description:
    "Run a command in a new shell in the working directory, with no input. Background jobs end with it.",
  input: z.object({
    command: z.string(),
    timeout: described(z.optional(z.number().check(z.positive(), z.lte(MAX_SECONDS))), "In seconds"),
    escalate: described(
      z.optional(z.boolean()),
      "Ask the user to let it write anywhere and use the network. Only for a command that the sandbox blocks",
    ),
  }),
  run: ({ command, timeout, escalate }, { shell, signal }) =>
    shell.run({ command, timeoutSeconds: timeout, escalate, signal }),
});
