import type { AssistantMessage, Message } from "../core/messages.ts";
import type { Block } from "./blocks.ts";
import { stringsIn } from "./inputs.ts";
import { remembered } from "./remembered.ts";
import { textTokens } from "./tokens.ts";
import { FETCH_TOOL } from "./types.ts";

interface FileText {
  /** `browsed` is what a command, a search or a fetch printed, which is often more than was wanted. */
  kind: "written" | "read" | "browsed";
  /** The file's path, or else the call that gave the text. */
  source: string;
  text: string;
  /** What an edit took out of the file. */
  replaced?: string;
  /** The text took the place of the whole file. */
  whole?: boolean;
}

/** Part of a file, as a step read it or wrote it. */
export interface Excerpt extends FileText {
  tokens: number;
  /** The call or the result that the text stands in. */
  origin: Message;
}

type Call = AssistantMessage["toolCalls"][number];

const PATH = /^(?:file_?)?path$/i;
const READING_TOOL = /(?:^|_)read(?:_file)?$/i;
const BROWSING_TOOL = new RegExp(`(?:grep|${FETCH_TOOL})$`, "i");
const BROWSING_COMMAND = /(?:^|&&|[;\n'"]) *(?:cat|sed|nl|head|tail|grep|rg) /;
const LINE_NUMBER = /^ *\d+[→\t]/gm;

export const excerptsOf = remembered(({ messages: [said, ...results] }: Block): Excerpt[] => {
  if (said?.role !== "assistant") return [];
  return said.toolCalls.flatMap((call, index) => {
    const result = results[index];
    if (result?.role !== "tool" || result.isError) return [];
    const parts = patched(call) ?? written(call) ?? shown(call, result.text);
    return parts.map((part) => ({
      ...part,
      tokens: textTokens(part.text),
      origin: part.kind === "written" ? said : result,
    }));
  });
});

function patched({ name, input }: Call): FileText[] | null {
  if (name !== "apply_patch") return null;
  const [, ...files] = stringsIn(input)
    .join("\n")
    .split(/^\*\*\* (?:Add|Update) File: /m);
  return files.map((file) => {
    const [source = "", ...lines] = file.replace(/^@@.*/gm, " …").split("\n");
    const side = (signs: RegExp) =>
      lines.flatMap((line) => (signs.test(line) ? line.slice(1) : [])).join("\n");
    return { kind: "written", source, text: side(/^[ +]/), replaced: side(/^-/) };
  });
}

function written({ input }: Call): FileText[] | null {
  const [source] = stringsIn(input, PATH);
  const texts = stringsIn(input, /^(?:content|new_?(?:string|text))$/i);
  if (source === undefined || texts.length === 0) return null;
  const replaced = stringsIn(input, /^old_?(?:string|text)$/i).join("\n");
  return [{ kind: "written", source, text: texts.join("\n…\n"), replaced, whole: "content" in input }];
}

function shown({ name, input }: Call, output: string): FileText[] {
  const [path] = stringsIn(input, PATH);
  const [command = ""] = stringsIn(input, /^(?:cmd|command)$/);
  const text = () => output.replace(LINE_NUMBER, "");
  if (path !== undefined && READING_TOOL.test(name)) return [{ kind: "read", source: path, text: text() }];
  if (!BROWSING_TOOL.test(name) && !BROWSING_COMMAND.test(command)) return [];
  return [{ kind: "browsed", source: command || name, text: text() }];
}
