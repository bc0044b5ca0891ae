import { plural } from "../core/format.ts";
import type { ImportResult, Memory, MemoryDetail } from "../index.ts";
import { ago, notice, oneLine, plain, stdout } from "./output.ts";
import { printTable } from "./table.ts";

export function printMemories(memories: Memory[]): void {
  if (memories.length === 0) {
    notice('No memories found. Add one with `muster memory add "TEXT"`.');
    return;
  }
  // A pipe gets the whole text, since it is there to be searched.
  const text = ({ text }: Memory) => (stdout.isTerminal ? oneLine(text, 400) : text);
  printTable<Memory>(
    [
      { title: "ID", cell: ({ id }) => id },
      { title: "SCOPES", cell: ({ scopes, pinned }) => [...scopes, ...(pinned ? ["pinned"] : [])].join(",") },
      { title: "TEXT", cell: text, cut: stdout.isTerminal ? "end" : undefined },
    ],
    memories,
  );
}

export function authorText({ author, origin }: Memory): string {
  const by = {
    person: `written by ${author}`,
    import: `imported by ${author}`,
    agent: `written by ${author}'s agent`,
  };
  return by[origin];
}

export function printMemory(memory: MemoryDetail): void {
  const { id, scopes, pinned, session, turn, createdAt, history } = memory;
  const where = session === null ? "" : ` in "${session}", turn ${turn}`;
  const dim = (text: string) => stdout.line(stdout.style("dim", plain(text)));
  dim(
    `${id} (${scopes.join(", ")}), ${pinned ? "pinned, " : ""}${authorText(memory)}${where}, ${ago(createdAt)}`,
  );
  stdout.line(plain(memory.text));
  for (const { text, replacedBy, replacedAt } of history.toReversed()) {
    dim(`\nBefore ${replacedBy} corrected it, ${ago(replacedAt)}:`);
    stdout.line(plain(text));
  }
}

export function printImport({ added, known, titleLines }: ImportResult): void {
  stdout.line(
    `Added ${added} of ${plural(added + known, "item")}${known > 0 ? "; the rest were known" : ""}.`,
  );
  if (titleLines.length > 0)
    notice(`Left out ${plural(titleLines.length, "line")} above the list, taken for a title.`);
}
