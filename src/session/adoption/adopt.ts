import { MusterError } from "../../core/errors.ts";
import { shellWord } from "../../core/shell.ts";
import type { Runtimes } from "../../runtimes/registry.ts";
import type { Services } from "../../store/services.ts";
import { nameKey } from "../names.ts";
import { Adopter } from "./adopter.ts";
import { BatchIndexer } from "./batch-indexer.ts";
import { isHere } from "./place.ts";
import { type Candidate, candidatesAmong, candidatesNamed, cwdOf } from "./plan.ts";
import { type Found, isLetGo, survey } from "./survey.ts";
import type { Adoption, AdoptOptions } from "./types.ts";

export async function adoptThreads(
  services: Services,
  runtimes: Runtimes,
  ids: string[] | "all",
  { as, here, onProgress, signal }: AdoptOptions = {},
): Promise<Adoption[]> {
  if (as !== undefined && (ids === "all" || ids.length !== 1))
    throw new MusterError("invalid", "A name goes with exactly one thread's id.");
  const files = await survey(services, runtimes);
  const candidates = await (ids === "all"
    ? everyOne(services, files, here)
    : candidatesNamed(services, files, ids));
  if (as !== undefined) for (const candidate of candidates) refuseRenaming(candidate, as);

  const indexer = new BatchIndexer(services.store);
  const adopter = new Adopter(services, indexer, as);
  const totals = {
    threads: candidates.length,
    bytes: candidates.reduce((sum, { file }) => sum + file.size, 0),
  };
  let bytesDone = 0;
  try {
    for (const [threadsDone, candidate] of candidates.entries()) {
      const before = bytesDone;
      const onRead = (read: number) => onProgress?.({ ...totals, threadsDone, bytesRead: before + read });
      await adopter.take(candidate, { signal, onRead });
      bytesDone += candidate.file.size;
    }
    await adopter.commit();
    return adopter.reports;
  } finally {
    await indexer.close();
  }
}

/** Oldest first, so that a request goes to the thread that made it, before a fork repeats it. */
async function everyOne(services: Services, files: Found[], here = false): Promise<Candidate[]> {
  const isWanted = here ? isHere(services) : () => true;
  return (await candidatesAmong(services, files)).filter((candidate) => isWanted(cwdOf(candidate))).reverse();
}

function refuseRenaming(candidate: Candidate, to: string): void {
  const name = isLetGo(candidate) ? null : candidate.known?.name;
  if (!name || nameKey(name) === nameKey(to)) return;
  const hint = `To rename it: muster sessions rename ${shellWord(name)} ${shellWord(to)}`;
  throw new MusterError("invalid", `That thread is already the session "${name}".`, hint);
}
