import * as z from "zod/mini";
import { MusterError } from "../../../core/errors.ts";
import { hasRedactionMarker } from "../../../core/secrets.ts";
import { guardWrite } from "../../access/guard.ts";
import { allowedPath, readBytes, refuseRedacted, replaceFile, withLf } from "./files.ts";
import { defineTool, described } from "./tool.ts";

/** One character for each byte. Editing in this form leaves every other byte as it was, valid or not. */
const bytewise = (text: string): string => Buffer.from(withLf(text)).toString("latin1");

export const edit = defineTool({
  name: "edit",
  description: "Replace exact text in a file. It must occur only once, unless replace_all is set.",
  input: z.object({
    path: z.string(),
    old_text: described(z.string().check(z.minLength(1)), "The text to replace, with its indentation"),
    new_text: z.string(),
    replace_all: z.optional(z.boolean()),
  }),
  async run({ path, old_text, new_text, replace_all }, { policy }) {
    const file = allowedPath(await guardWrite(policy, path, "edit"));
    const content = readBytes(file).toString("latin1");
    const old = bytewise(old_text);
    const kept = withLf(content).split(old);
    const matches = kept.length - 1;

    // A marker that the file really holds may stay.
    if (matches === 0 || !hasRedactionMarker(old_text)) refuseRedacted(old_text + new_text);
    if (matches === 0) throw new MusterError("not-found", `old_text is not in ${path}. Read the file again.`);
    if (matches > 1 && !replace_all)
      throw new MusterError("invalid", `old_text occurs ${matches} times. Add context, or set replace_all.`);

    replaceFile(file, Buffer.from(splice(content, kept, old.length, bytewise(new_text)), "latin1"));
    return `Edited ${path} in ${matches} ${matches === 1 ? "place" : "places"}.`;
  },
});

/** Puts `insert` between the `kept` parts, which keep their own line endings and lend them to it. */
function splice(content: string, kept: string[], gap: number, insert: string): string {
  let at = 0;
  const take = (length: number) => {
    const from = at;
    for (let left = length; left > 0; left--) at += content.startsWith("\r\n", at) ? 2 : 1;
    return content.slice(from, at);
  };
  const inserted = () => {
    if (!insert.includes("\n")) return insert;
    const next = content.indexOf("\n", at);
    const lineEnd = next === -1 ? content.lastIndexOf("\n") : next;
    return content[lineEnd - 1] === "\r" ? insert.replaceAll("\n", "\r\n") : insert;
  };
  return kept.reduce((edited, part, index) => {
    if (index === 0) return take(part.length);
    const replacement = inserted();
    take(gap);
    return edited + replacement + take(part.length);
  }, "");
}
