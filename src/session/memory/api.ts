import { isDeepStrictEqual } from "node:util";
import { MusterError } from "../../core/errors.ts";
import { eraseMemory } from "../../memory/erase.ts";
import { DEFAULT_SCOPES, holds, type Lanes, lanesToWrite, parseScopes } from "../../memory/lanes.ts";
import { historyOf, locateMemory, newestMemories, publicForm, type Stored } from "../../memory/read.ts";
import { lanesOf, namesOf, visibleScopes } from "../../memory/scopes.ts";
import { searchMemories } from "../../memory/search.ts";
import type { Memories, ReadOptions } from "../../memory/types.ts";
import { addMemory, changeMemory, storableText } from "../../memory/write.ts";
import type { Services } from "../../store/services.ts";
import { heldById, heldIn } from "./lanes.ts";

const flag = (on: boolean | undefined): 0 | 1 | undefined => (on === undefined ? undefined : on ? 1 : 0);

export function memoryApi(services: Services): Memories {
  const { db } = services.store;
  const visibleIn = async ({ session, scopes }: ReadOptions) => {
    const visible = await visibleScopes(db, await heldIn(services, session));
    return visible.filter((scope) => !scopes || isDeepStrictEqual(namesOf(scope).sort(), scopes.toSorted()));
  };

  return {
    async add(text, { scopes = DEFAULT_SCOPES, pinned, session } = {}) {
      const draft = { text: storableText(services, text), origin: "person", pinned: pinned ? 1 : 0 } as const;
      const from = session === undefined ? undefined : await heldIn(services, session);
      return publicForm(
        await addMemory(services, await lanesNamed(services, scopes, from?.workspace), draft),
      );
    },
    async list({ limit, offset, ...where } = {}) {
      return (await newestMemories(services, await visibleIn(where), limit, offset)).map(publicForm);
    },
    lanes: async (where = {}) => lanesOf(await visibleIn(where)),
    async search(query, { limit = 10, ...where } = {}) {
      return (await searchMemories(services, await visibleIn(where), query, limit)).map(publicForm);
    },
    async get(id, { session } = {}) {
      const memory = await findMemory(services, id, session);
      return { ...publicForm(memory), history: await historyOf(db, memory) };
    },
    async edit(id, { text, pinned }, { session } = {}) {
      const changes = {
        text: text === undefined ? undefined : storableText(services, text),
        pinned: flag(pinned),
      };
      return publicForm(await changeMemory(services, await findMemory(services, id, session), changes));
    },
    async promote(id, scopes, { session: seenBy } = {}) {
      const memory = await findMemory(services, id, seenBy);
      const { session } = memory.scope.lanes;
      // What a session learnt belongs to its own workspace, wherever the person promoting it stands.
      const from = session === null ? await heldIn(services, seenBy) : await heldById(services, session);
      const lanes = await lanesNamed(services, scopes, from?.workspace);
      return publicForm(await changeMemory(services, memory, { lanes }));
    },
    async forget(id, { session } = {}) {
      const memory = await findMemory(services, id, session);
      await eraseMemory(services, memory);
      return publicForm(memory);
    },
    async import(content, options = {}) {
      const { importMemories } = await import("../../memory/import.ts");
      return importMemories(services, (scopes) => lanesNamed(services, scopes), content, options);
    },
  };
}

async function lanesNamed(services: Services, names: string[], workspace?: string): Promise<Lanes> {
  const scopes = parseScopes(names);
  const held = await heldIn(services, scopes.session);
  return lanesToWrite(workspace && scopes.session === null ? { ...held, workspace } : held, scopes);
}

/** A person reaches a memory in a session's lane through that session, from any directory. */
async function findMemory(services: Services, id: string, seenBy?: string): Promise<Stored> {
  const memory = await locateMemory(services, id);
  const session = memory?.scope.lanes.session ?? null;
  const held =
    session === null || seenBy !== undefined
      ? await heldIn(services, seenBy)
      : await heldById(services, session);
  if (memory && held && holds(held, memory.scope.lanes)) return memory;
  throw new MusterError(
    "not-found",
    `There is no memory "${id}" here.`,
    "`muster memory list` shows the ids. For one in another workspace, add --session NAME.",
  );
}
