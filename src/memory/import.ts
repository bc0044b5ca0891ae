import { MusterError } from "../core/errors.ts";
import type { Services } from "../store/services.ts";
import { transact } from "../store/transact.ts";
import { atLine, parseMemories } from "./import-file.ts";
import { DEFAULT_SCOPES, type Lanes } from "./lanes.ts";
import { scopeFor } from "./scopes.ts";
import type { ImportResult, WriteOptions } from "./types.ts";
import { type Draft, insertMemories, storableText } from "./write.ts";

/** Checks the whole file, then adds it in one transaction. A line's own scopes count unless some are given. */
export async function importMemories(
  services: Services,
  lanesFor: (scopes: string[]) => Promise<Lanes>,
  content: string,
  { source = "The file", ...given }: WriteOptions & { source?: string },
): Promise<ImportResult> {
  const { entries, titleLines } = parseMemories(content, source);
  const now = Date.now();
  const groups = new Map<string, { lanes: Lanes; drafts: Draft[] }>();
  if (given.scopes) groups.set(given.scopes.join("\n"), { lanes: await lanesFor(given.scopes), drafts: [] });
  for (const entry of entries) {
    try {
      const scopes = given.scopes ?? entry.scopes ?? DEFAULT_SCOPES;
      const key = scopes.join("\n");
      const group = groups.get(key) ?? { lanes: await lanesFor(scopes), drafts: [] };
      groups.set(key, group);
      group.drafts.push({
        text: storableText(services, entry.text),
        origin: "import",
        pinned: (given.pinned ?? entry.pinned) ? 1 : 0,
        created_at: entry.createdAt ?? now,
      });
    } catch (error) {
      if (!(error instanceof MusterError)) throw error;
      throw new MusterError(error.code, `${atLine(source, entry.line)}: ${error.message}`, error.hint);
    }
  }
  return transact(services.store.db, async (tx) => {
    let added = 0;
    for (const { lanes, drafts } of groups.values())
      added += await insertMemories(tx, services, await scopeFor(tx, lanes), drafts);
    return { added, known: entries.length - added, titleLines };
  });
}
