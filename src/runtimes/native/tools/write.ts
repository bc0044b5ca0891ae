import * as z from "zod/mini";
import { guardWrite } from "../../access/guard.ts";
import { allowedPath, readBytes, refuseRedacted, replaceFile } from "./files.ts";
import { defineTool } from "./tool.ts";

const BOM = "\uFEFF";

export const write = defineTool({
  name: "write",
  description: "Create a file, with any missing folders, or replace a whole file.",
  input: z.object({ path: z.string(), content: z.string() }),
  async run({ path, content }, { policy }) {
    refuseRedacted(content);
    const file = allowedPath(await guardWrite(policy, path, "write"));
    replaceFile(file, inStyleOf(formerText(file), content));
    return `Wrote ${path}.`;
  },
});

/** A file that is new, or was not text, has no style to keep. */
function formerText(path: string): string {
  try {
    return readBytes(path).toString();
  } catch {
    return "";
  }
}

/** The model never sees a byte order mark or carriage returns, so it cannot be left to keep them. */
function inStyleOf(former: string, content: string): string {
  const text = /^[^\n]*\r\n/.test(former) ? content.replace(/\r?\n/g, "\r\n") : content;
  return former.startsWith(BOM) && !text.startsWith(BOM) ? BOM + text : text;
}
