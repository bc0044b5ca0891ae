import type { Runtimes } from "../../runtimes/registry.ts";
import type { Services } from "../../store/services.ts";
import { isHere } from "./place.ts";
import { describe, isConversation, isLetGo, survey, threadKey } from "./survey.ts";
import type { ThreadFilter, ThreadOnDisk } from "./types.ts";

const SHOWN_CHARACTERS = 200;
/** A key that starts in the part shown is redacted only if its end is in sight. */
const REDACTED_CHARACTERS = 1000;

export async function listThreads(
  services: Services,
  runtimes: Runtimes,
  { here, unadopted, limit = Number.POSITIVE_INFINITY }: ThreadFilter = {},
): Promise<ThreadOnDisk[]> {
  const files = (await survey(services, runtimes)).filter((found) =>
    unadopted ? !found.known : !isLetGo(found),
  );
  const isWanted = here ? isHere(services) : () => true;
  const opening = (text: string | null | undefined) =>
    text
      ? services.redact(text.slice(0, REDACTED_CHARACTERS)).slice(0, SHOWN_CHARACTERS).toWellFormed()
      : null;

  const threads = new Map<string, ThreadOnDisk>();
  for (const found of files) {
    if (threads.size >= limit) break;
    const description = await describe(found);
    const { runtime, file, known } = found;
    const cwd = known?.cwd ?? description.cwd ?? null;
    if (!(known || isConversation(description)) || threads.has(threadKey(found)) || !isWanted(cwd)) continue;
    threads.set(threadKey(found), {
      id: file.id,
      runtime,
      cwd,
      session: known?.name ?? null,
      title: opening(description.title),
      firstPrompt: opening(description.firstPrompt),
      lastUsedAt: new Date(file.modifiedAt).toISOString(),
      bytes: file.size,
      error: description.error,
    });
  }
  return [...threads.values()];
}
