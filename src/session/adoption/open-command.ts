import { shellWord } from "../../core/shell.ts";
import type { Runtimes } from "../../runtimes/registry.ts";
import type { Thread } from "../threads.ts";

/** What to type to open a thread in the runtime itself. `null` when its file is gone or cannot be read. */
export async function openCommand(runtimes: Runtimes, thread: Thread): Promise<string | null> {
  const transcripts = runtimes.find(thread.runtime)?.transcripts;
  const file = await transcripts?.find(thread.native_id).catch(() => null);
  return transcripts && file ? transcripts.resumeCommand(file).map(shellWord).join(" ") : null;
}
