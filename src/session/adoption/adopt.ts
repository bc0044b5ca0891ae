import { MusterError, messageOf } from "../../core/errors.ts";
import type { Runtimes } from "../../runtimes/registry.ts";
import type { Services } from "../../store/services.ts";
import { adoptOne } from "./adopt-one.ts";
import { isHere } from "./place.ts";
import { type Candidate, candidatesAmong, candidatesNamed } from "./plan.ts";
import { survey } from "./survey.ts";
import type { Adoption, AdoptOptions } from "./types.ts";

export async function adoptThreads(
  services: Services,
  runtimes: Runtimes,
  ids: string[] | "all",
  { as, here, onProgress, signal }: AdoptOptions = {},
): Promise<Adoption[]> {
  if (as !== undefined && (ids === "all" || ids.length !== 1))
    throw new MusterError("invalid", "A name can be given to only one thread at a time.");
  const files = await survey(services, runtimes);
  let candidates = ids === "all" ? await candidatesAmong(files) : await candidatesNamed(files, ids);
  if (ids === "all") {
    const isWanted = here ? isHere(services) : () => true;
    // Oldest first, so that a request goes to the thread that made it, before a fork repeats it.
    candidates = candidates.filter((candidate) => isWanted(cwdOf(candidate))).reverse();
  }

  const bytes = candidates.reduce((sum, { file }) => sum + file.size, 0);
  const reports: Adoption[] = [];
  let bytesDone = 0;
  for (const candidate of candidates) {
    const onRead = (read: number) =>
      onProgress?.({
        threadsDone: reports.length,
        threads: candidates.length,
        bytesRead: bytesDone + read,
        bytes,
      });
    const { file, runtime, known, description } = candidate;
    const report: Adoption = {
      ...{ id: file.id, runtime, cwd: cwdOf(candidate), session: known?.name ?? null },
      ...{ status: "unchanged", turns: 0, damage: [] },
    };
    try {
      if (description.error) throw new Error(description.error);
      await adoptOne(services, candidate, report, { as, signal, onRead });
    } catch (error) {
      // The store's and the caller's own errors would only repeat for every other thread.
      if (error instanceof MusterError && error.code !== "busy") throw error;
      report.status = error instanceof MusterError ? "busy" : "failed";
      report.error = messageOf(error);
    }
    reports.push(report);
    bytesDone += file.size;
  }
  return reports;
}

const cwdOf = ({ known, description }: Candidate): string | null => known?.cwd ?? description.cwd ?? null;
