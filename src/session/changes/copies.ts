import { relative, sep } from "node:path";
import type { FileChange } from "../../core/changes.ts";
import { MusterError } from "../../core/errors.ts";
import { type Bundle, loadBundle } from "../../observer/bundle.ts";
import { diffsSoFar, driftNow } from "../../observer/look.ts";
import { patchOf } from "../../observer/patch.ts";
import { fromText, show } from "../../observer/paths.ts";
import { diffOf } from "../../observer/sides.ts";
import type { Site } from "../../observer/site.ts";
import type { Services } from "../../store/services.ts";
import { isDirectory } from "../checkout.ts";
import { recordedChanges, settledSession } from "./read.ts";
import { siteFor } from "./site.ts";
import type { FileChanges, FileDiff, Patch, TurnChanges, WhichTurn } from "./types.ts";

const DIFFS = 100;
const SHA256_LENGTH = 64;

export function bundleOf({ storage, session }: Site, changes: TurnChanges): Bundle {
  const bundle = loadBundle(storage.bundleOf(session, changes.turn));
  if (bundle) return bundle;
  throw new MusterError(
    "refused",
    `Turn ${changes.turn} of "${changes.session}" is too old, or ran elsewhere: the copies of its files are not kept here.`,
    "Its list of changes and its receipt remain. observer.max_store_mb in config.toml sets how much is kept.",
  );
}

export async function patchFor(services: Services, name: string, { turn }: WhichTurn = {}): Promise<Patch> {
  const session = await settledSession(services, name);
  const changes = await recordedChanges(services, session, turn);
  if (changes.count === 0) return { bytes: new Uint8Array(), omitted: [], withKeys: [] };
  const target = {
    folder: fromText(relative(session.checkout, session.cwd).replaceAll(sep, "/")),
    algorithm: changes.head?.length === SHA256_LENGTH ? "sha256" : "sha1",
  } as const;
  return patchOf(bundleOf(siteFor(services, session), changes), target, services.redact);
}

async function* diffsOfEnded(
  site: Site,
  { turn, files }: TurnChanges,
  paths?: string[],
): AsyncGenerator<FileDiff> {
  const bundle = loadBundle(site.storage.bundleOf(site.session, turn));
  const kept = new Map(bundle?.changes.map((change) => [show(change.path).path, change]));
  const wanted = paths && new Set(paths);
  for (const { path, encoded, change, lines, withheld } of files) {
    if (wanted?.has(path) === false) continue;
    const copy = kept.get(path);
    if (bundle && copy) yield diffOf(copy, bundle.contents);
    else yield { path, encoded, change, lines, text: "", omitted: withheld ? "secret" : "not-kept" };
  }
}

export async function diffsFor(
  services: Services,
  name: string,
  { turn, paths, limit = DIFFS }: Parameters<FileChanges["diffs"]>[1] = {},
): Promise<FileDiff[]> {
  const session = await settledSession(services, name, turn);
  const site = siteFor(services, session);
  const running = session.open_turn && (turn ?? session.turns) === session.turns;
  const all = running
    ? diffsSoFar(site, paths?.map(fromText))
    : diffsOfEnded(site, await recordedChanges(services, session, turn), paths);
  const diffs: FileDiff[] = [];
  for await (const diff of all) if (diffs.push({ ...diff, text: services.redact(diff.text) }) >= limit) break;
  return diffs;
}

export async function driftFor(services: Services, name: string): Promise<FileChange[]> {
  const session = await settledSession(services, name);
  if (session.open_turn || !isDirectory(session.cwd)) return [];
  // The next turn says why, if the directory can no longer be observed.
  return driftNow(siteFor(services, session)).catch(() => []);
}
