import type { Muster } from "../index.ts";

/** The text of each recalled memory, by id. The record has only ids, and a memory may have gone since. */
export async function recalledTexts(
  muster: Muster,
  session: string | undefined,
  ids: string[],
): Promise<Map<string, string>> {
  const textOf = (id: string) =>
    muster.memory.get(id, { session }).then(
      ({ text }) => text,
      () => "(forgotten, or out of your reach)",
    );
  return new Map(await Promise.all([...new Set(ids)].map(async (id) => [id, await textOf(id)] as const)));
}
