import { messageOf } from "../../core/errors.ts";
import type { TranscriptFile, TranscriptInfo, Transcripts } from "../../runtimes/contract.ts";
import type { Runtimes } from "../../runtimes/registry.ts";
import type { Services } from "../../store/services.ts";
import { cwdOn } from "../places.ts";

/** What the store knows of a file. */
export type Known = Awaited<ReturnType<typeof knownThreads>>[number];

/** A file on disk, from its name and size alone. */
export interface Found {
  runtime: string;
  transcripts: Transcripts;
  file: TranscriptFile;
  known: Known | undefined;
}

/** What the start of a file says, or why it could not be read. */
export type Description = Partial<TranscriptInfo> & { error?: string };

/** The transcripts on this machine, newest first, but for those of the store's other users. */
export async function survey(services: Services, runtimes: Pick<Runtimes, "all">): Promise<Found[]> {
  const { tenant, user } = services.caller;
  const isOwn = (row: Known) => row.tenant === tenant && row.user_name === user;
  const rows = await knownThreads(services);
  const known = new Map(rows.map((row) => [`${row.runtime} ${row.native_id}`, row]));
  const found: Found[] = [];
  for (const { name: runtime, transcripts } of runtimes.all) {
    if (!transcripts) continue;
    for (const file of await transcripts.list()) {
      const row = known.get(`${runtime} ${file.id}`) ?? known.get(`${runtime} ${file.path}`);
      if (!row || isOwn(row)) found.push({ runtime, transcripts, file, known: row });
    }
  }
  return found.sort((a, b) => b.file.modifiedAt - a.file.modifiedAt || (a.file.id < b.file.id ? 1 : -1));
}

function knownThreads({ store, machine }: Services) {
  return store.db
    .selectFrom("threads")
    .leftJoin("sessions", "sessions.id", "threads.session_id")
    .select(["threads.tenant", "threads.user_name", "threads.runtime", "native_id", "parent", "retired"])
    .select(["path", "size", "session_id", "sessions.name"])
    .select((row) => cwdOn(row, machine).as("cwd"))
    .where("threads.machine", "=", machine)
    .execute();
}

export async function isStored({ store, machine }: Services, runtime: string, id: string): Promise<boolean> {
  const threads = store.db.selectFrom("threads").select("id");
  return (await threads.where((row) => row.and({ machine, runtime, native_id: id })).execute()).length > 0;
}

/** A deleted session's thread, one that was replaced, or a sub-agent. */
export const isLetGo = ({ known }: Found): boolean =>
  known !== undefined && (known.retired === 1 || known.session_id === null);

export async function describe({ transcripts, file }: Found): Promise<Description> {
  try {
    return (await transcripts.describe(file)) ?? {};
  } catch (error) {
    return { error: messageOf(error) };
  }
}

/** A conversation that a person had, or a file that may be one. */
export const isConversation = ({ parentId, firstPrompt, error }: Description): boolean =>
  error !== undefined || (!parentId && typeof firstPrompt === "string");

export const threadKey = ({ runtime, file }: Found, id = file.id): string => `${runtime} ${id}`;
