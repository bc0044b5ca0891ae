import { totalTokens } from "../../core/usage.ts";
import type { TranscriptFile, Transcripts } from "../../runtimes/contract.ts";
import { ownerOf, type Services } from "../../store/services.ts";
import type { Db } from "../../store/store.ts";
import type { Thread } from "../threads.ts";
import type { Request } from "./transcriber.ts";

/** Every request in sub-agents' files, oldest first. Each has an id, so that reading a file again is harmless. */
export async function requestsIn(transcripts: Transcripts, files: TranscriptFile[]): Promise<Request[]> {
  const requests: Request[] = [];
  for (const file of files)
    for await (const { entries } of transcripts.read(file, null))
      for (const entry of entries) {
        if (entry.type !== "usage") continue;
        const requestId = entry.requestId ?? `${file.id}:${entry.at}:${totalTokens(entry.usage)}`;
        requests.push({ ...entry, requestId, source: entry.source ?? "subagent" });
      }
  return requests.sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
}

/** Notes that sub-agents' files have been read. They go by path, since their ids are unique only in a thread. */
export async function noteSubagents(tx: Db, services: Services, parent: Thread, files: TranscriptFile[]) {
  const { session_id, runtime, machine, native_id } = parent;
  const row = { ...ownerOf(services.caller), session_id, runtime, machine, parent: native_id };
  for (const { path, size } of files)
    await tx
      .insertInto("threads")
      .values({ ...row, native_id: path, retired: 1, path, size })
      .onConflict((conflict) =>
        conflict
          .columns(["tenant", "user_name", "machine", "runtime", "native_id"])
          .doUpdateSet({ session_id, size }),
      )
      .execute();
}
