import { MusterError } from "../../core/errors.ts";
import type { TranscriptFile } from "../../runtimes/contract.ts";
import type { Services } from "../../store/services.ts";
import type { Source } from "./intake.ts";
import {
  type Description,
  describe,
  type Found,
  isConversation,
  isLetGo,
  isStored,
  threadKey,
} from "./survey.ts";

/** A thread to take in. One that a session already holds has not been described. */
export type Candidate = Found & Source & { description: Description };

export const cwdOf = ({ known, description }: Candidate): string | null =>
  known?.cwd ?? description.cwd ?? null;

const LISTED_MATCHES = 5;
/** Enough for a name and for a prompt's first words, so that thousands of long prompts are not held at once. */
const KEPT_CHARACTERS = 1000;

/** Sorts files into conversations, newest first, each with the sub-agents that have something new. */
export async function candidatesAmong(
  services: Services,
  files: Found[],
  wanted = new Set<Found>(),
): Promise<Candidate[]> {
  const descriptions = new Map<Found, Description>();
  const unknown = files.filter((found) => !found.known || (isLetGo(found) && wanted.has(found)));
  for (const found of unknown) {
    const description = await describe(found);
    // A clone, because a slice keeps the whole text alive.
    const firstPrompt = structuredClone(description.firstPrompt?.slice(0, KEPT_CHARACTERS));
    descriptions.set(found, { ...description, firstPrompt });
  }
  // No other session would hold the spend of a sub-agent whose parent is nowhere, so it stands alone.
  const onDisk = new Set(files.map((found) => threadKey(found)));
  for (const [found, description] of descriptions) {
    const { parentId, firstPrompt } = description;
    if (!parentId || !firstPrompt || onDisk.has(threadKey(found, parentId))) continue;
    if (!(await isStored(services, found.runtime, parentId))) description.parentId = null;
  }

  const parentOf = (found: Found) => found.known?.parent ?? descriptions.get(found)?.parentId;
  const parents = new Map(files.map((found) => [threadKey(found), parentOf(found)]));
  const candidates = new Map<string, Candidate>();
  for (const found of files) {
    const description = descriptions.get(found);
    const isCandidate = description ? isConversation(description) : !isLetGo(found);
    if (isCandidate && !candidates.has(threadKey(found)))
      candidates.set(threadKey(found), { ...found, description: description ?? {}, subagents: [] });
  }

  for (const found of files) {
    const line = new Set<string>();
    for (let id = parentOf(found); id && !line.has(id); id = parents.get(threadKey(found, id))) line.add(id);
    const root = line.size > 0 ? candidates.get(threadKey(found, [...line].at(-1))) : undefined;
    if (root && (isLetGo(root) || found.known?.size !== found.file.size)) root.subagents.push(found.file);
  }
  return [...candidates.values()];
}

/** The threads that ids, or the starts of ids, stand for. */
export async function candidatesNamed(
  services: Services,
  files: Found[],
  ids: string[],
): Promise<Candidate[]> {
  const startsWith = (id: string) => (found: { file: TranscriptFile }) =>
    id !== "" && found.file.id.toLowerCase().startsWith(id.toLowerCase());
  const wanted = new Set(ids.flatMap((id) => files.filter(startsWith(id))));
  const runtimes = new Set([...wanted].map(({ runtime }) => runtime));
  const kin = files.filter(({ runtime }) => runtimes.has(runtime));
  const candidates = await candidatesAmong(services, kin, wanted);

  const named = ids.map((id) => {
    const matches = candidates.filter(startsWith(id));
    const only = matches.length === 1 ? matches[0] : matches.find(({ file }) => file.id === id);
    if (only) return only;
    if (matches.length > 1) {
      const some = matches.slice(0, LISTED_MATCHES).map(({ file }) => file.id);
      const hint = `Give more of it: ${some.join(", ")}${matches.length > some.length ? ", …" : ""}`;
      throw new MusterError(
        "invalid",
        `${matches.length} threads have an id that starts with "${id}".`,
        hint,
      );
    }
    const file = files.find(startsWith(id))?.file;
    if (!file)
      throw new MusterError("not-found", `No thread has the id "${id}".`, "`muster adopt` lists them.");
    const hint = "A sub-agent's spend comes in with the thread that started it.";
    throw new MusterError("invalid", `${file.path} is a sub-agent's, or holds no conversation.`, hint);
  });
  return [...new Set(named)];
}
