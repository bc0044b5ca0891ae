import * as z from "zod/mini";
import { guardRead } from "../../access/guard.ts";
import { allowedPath, readText } from "./files.ts";
import { defineTool, described, MAX_OUTPUT } from "./tool.ts";

const DEFAULT_LINES = 2000;

export const read = defineTool({
  name: "read",
  description: "Read a text file. A long one comes in parts.",
  input: z.object({
    path: z.string(),
    offset: described(z.optional(z.int().check(z.nonnegative())), "The first line to read, counting from 1"),
    limit: described(z.optional(z.int().check(z.positive())), "How many lines to read"),
  }),
  async run({ path, offset, limit = DEFAULT_LINES }, { policy }) {
    const text = readText(allowedPath(guardRead(policy, path)));
    if (text === "") return "[The file is empty.]";
    const lines = text.split(/(?<=\n)/);
    const first = offset || 1;
    if (first > lines.length) return `[The file ends at line ${lines.length}.]`;

    let shown = "";
    let next = first;
    for (const line of lines.slice(first - 1, first - 1 + limit)) {
      if (shown && shown.length + line.length > MAX_OUTPUT) break;
      shown += line.length > MAX_OUTPUT ? `${line.slice(0, MAX_OUTPUT)}[The line goes on.]\n` : line;
      next += 1;
    }
    if (next > lines.length) return shown;
    return `${shown}[Lines ${first} to ${next - 1} of ${lines.length}. Go on with offset ${next}.]`;
  },
});
