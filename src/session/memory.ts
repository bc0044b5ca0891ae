import { MusterError } from "../core/errors.ts";
import { eraseMemory } from "../memory/erase.ts";
import { DEFAULT_SCOPES, holds, type Lanes, lanesToWrite, parseScopes } from "../memory/lanes.ts";
import { historyOf, locateMemory, newestMemories, publicForm, type Stored } from "../memory/read.ts";
import { visibleScopes } from "../memory/scopes.ts";
import { searchMemories } from "../memory/search.ts";
import type { Memories } from "../memory/types.ts";
import { addMemory, changeMemory, storableText } from "../memory/write.ts";
import type { Services } from "../store/services.ts";
import { heldById, heldIn } from "./lanes.ts";

const flag = (on: boolean | undefined): 0 | 1 | undefined => (on === undefined ? undefined : on ? 1 : 0);

export function memoryApi(services: Services): Memories {
  const { db } = services.store;
  const visibleIn = async (session?: string) => visibleScopes(db, await heldIn(services, session));

  return {
    async add(text, { scopes = DEFAULT_SCOPES, pinned } = {}) {
      const draft = { text: storableText(services, text), origin: "person", pinned: pinned ? 1 : 0 } as const;
      return publicForm(await addMemory(services, await lanesNamed(services, scopes), draft));
    },
    async list({ session, limit } = {}) {
      return (await newestMemories(services, await visibleIn(session), limit)).map(publicForm);
    },
    async search(query, { session, limit = 10 } = {}) {
      return (await searchMemories(services, await visibleIn(session), query, limit)).map(publicForm);
    },
    async get(id) {
      const memory = await findMemory(services, id);
      return { ...publicForm(memory), history: await historyOf(db, memory) };
    },
    async edit(id, { text, pinned }) {
      const changes = {
        text: text === undefined ? undefined : storableText(services, text),
        pinned: flag(pinned),
      };
      return publicForm(await changeMemory(services, await findMemory(services, id), changes));
    },
    async promote(id, scopes) {
      const memory = await findMemory(services, id);
      const { session } = memory.scope.lanes;
      // What a session learnt belongs to its own workspace, wherever the person promoting it stands.
      const from = session === null ? undefined : await heldById(services, session);
      const lanes = await lanesNamed(services, scopes, from?.workspace);
      return publicForm(await changeMemory(services, memory, { lanes }));
    },
    async forget(id) {
      const memory = await findMemory(services, id);
      await eraseMemory(services, memory);
      return publicForm(memory);
    },
    async import(content, options = {}) {
      const { importMemories } = await import("../memory/import.ts");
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
async function findMemory(services: Services, id: string): Promise<Stored> {
  const memory = await locateMemory(services, id);
  const session = memory?.scope.lanes.session ?? null;
  const held = session === null ? await heldIn(services) : await heldById(services, session);
  if (memory && held && holds(held, memory.scope.lanes)) return memory;
  throw new MusterError(
    "not-found",
    `There is no memory "${id}" here.`,
    "`muster memory list` shows the ids.",
  );
}
