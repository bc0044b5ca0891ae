import type { Recorded } from "../../core/events.ts";
import { plural } from "../../core/format.ts";
import type { Services } from "../../store/services.ts";
import { findSession } from "../find.ts";
import { eventPages } from "../read.ts";

/** A transcript for reading. Only replies are rendered as Markdown, and none can load or run anything. */
export async function* markdownOf(services: Services, name: string): AsyncGenerator<string> {
  const session = await findSession(services, name);
  yield `# ${literal(session.name)}\n\n${plural(session.turns, "turn")} in ${literal(session.cwd)}\n`;
  for await (const page of eventPages(services.store.db, session.id, { to: session.last_seq, brief: true }))
    yield page.flatMap(paragraphsOf).reduce((all, paragraph) => `${all}\n${paragraph}\n`, "");
}

function paragraphsOf(event: Recorded): string[] {
  switch (event.type) {
    case "turn.started": {
      const time = new Date(event.at).toISOString().slice(0, 16).replace("T", " ");
      return [`## Turn ${event.turn}`, `${time} UTC, ${literal(event.runtime)}`];
    }
    case "prompt":
      return ["**User**", fenced(event.text)];
    case "reply":
      return ["**Agent**", quoted(event.text)];
    case "note":
      return ["**Note to the agent**", fenced(event.text)];
    case "tool.call":
      return [`**Tool call:** ${literal(event.name)}`, fenced(JSON.stringify(event.input, null, 2), "json")];
    case "tool.result":
      return [event.isError ? "**Tool error**" : "**Tool result**", fenced(event.output)];
    case "compaction":
      return ["*The runtime compacted its thread.*"];
    case "changes": {
      const list = event.files.map(({ change, path }) => `${change.padEnd(8)} ${path}`);
      if (event.count > list.length) list.push(`and ${event.count - list.length} more`);
      return event.count === 0
        ? []
        : [`**Files changed** (${literal(event.receipt)})`, fenced(list.join("\n"))];
    }
    case "turn.ended": {
      const ending = event.status === "failed" ? "*The turn failed.*" : "*The turn was interrupted.*";
      return event.status === "completed"
        ? []
        : [ending, ...(event.error ? [fenced(event.error.message)] : [])];
    }
    default:
      return [];
  }
}

const literal = (text: string): string => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&~]/g, "\\$&");

/** The fence is longer than any in the text, so nothing inside can close it. */
function fenced(text: string, language = "text"): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** A quotation ends whatever a reply leaves open. Outside code, its HTML and its images are shown as text. */
function quoted(reply: string): string {
  let fence: string | undefined;
  const lines = reply
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => {
      const [, marker, rest] = /^ {0,3}(`{3,}|~{3,})([^`]*)$/.exec(line) ?? [];
      if (fence !== undefined) {
        if (marker?.startsWith(fence) && rest?.trim() === "") fence = undefined;
        return line;
      }
      if (marker && line.startsWith(marker)) fence = marker;
      return line.replace(/\\.|`[^`]+`|<(?=[a-z/!?])|!(?=\[)/gi, (part) =>
        part.length > 1 ? part : `\\${part}`,
      );
    });
  return lines.map((line) => `> ${line}`.trimEnd()).join("\n");
}
