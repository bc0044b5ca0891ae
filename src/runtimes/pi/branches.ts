import { stringOf } from "../json.ts";
import { readRecords } from "../json-records.ts";

/** How Pi starts most lines. The rest, such as those of a migrated file, are parsed. */
const LINK = /^\{"type":"\w+","id":"([\w-]+)","parentId":(?:null|"([\w-]+)")/;

/** An entry's place in the tree. Version 1 has no ids, and its entries no links. */
interface Link {
  offset: number;
  id: string;
  parentId: string | null;
}

/**
 * Says which entries from offset `from` on are on an abandoned branch. The live one ends at the last line.
 * Only the entries that do not follow their parent are kept in memory, and most files have none.
 */
export async function findAbandoned(path: string, from: number): Promise<(offset: number) => boolean> {
  const jumps: Link[] = [];
  let previous: Link | undefined;
  await visitLinks(path, from, (link) => {
    if (previous && link.parentId !== previous.id) jumps.push(link);
    previous = link;
  });
  if (jumps.length === 0) return () => false;

  const wanted = new Set(jumps.map(({ parentId }) => parentId));
  const offsets = new Map<string | null, number>([[null, 0]]);
  await visitLinks(path, 0, ({ id, offset }) => {
    if (wanted.has(id)) offsets.set(id, offset);
  });

  const gaps: { after: number; before: number }[] = [];
  for (const { offset, parentId } of jumps.reverse()) {
    // A parent that is nowhere was lost to damage. What came before it is kept.
    const after = offsets.get(parentId);
    const isLive = offset <= (gaps.at(-1)?.after ?? offset);
    if (isLive && after !== undefined && after < offset) gaps.push({ after, before: offset });
  }
  return (offset) => gaps.some(({ after, before }) => after < offset && offset < before);
}

async function visitLinks(path: string, from: number, visit: (link: Link) => void): Promise<void> {
  const links: Link[] = [];
  const skips = (head: string, offset: number) => {
    const [, id, parentId = null] = LINK.exec(head) ?? [];
    if (id) links.push({ offset, id, parentId });
    return id !== undefined;
  };
  for await (const { found } of readRecords(path, { from, skips })) {
    for (const { record, offset } of found) {
      const id = stringOf(record?.id);
      if (id && record?.parentId !== undefined)
        links.push({ offset, id, parentId: stringOf(record.parentId) ?? null });
    }
    for (const link of links.splice(0).sort((a, b) => a.offset - b.offset)) visit(link);
  }
}
