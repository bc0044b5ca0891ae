import { MusterError } from "../../core/errors.ts";
import { plural } from "../../core/format.ts";
import { shellWord } from "../../core/shell.ts";
import { type Bundle, reversed } from "../../observer/bundle.ts";
import { headOf } from "../../observer/git.ts";
import { OpenTurn } from "../../observer/open-turn.ts";
import { show } from "../../observer/paths.ts";
import { MAX_KEPT_BYTES } from "../../observer/read-file.ts";
import { carryOut, journal } from "../../observer/undo.ts";
import { conflictsOf } from "../../observer/undo-check.ts";
import type { Services } from "../../store/services.ts";
import { findSession, type Session } from "../find.ts";
import { withLock } from "../lock.ts";
import type { SessionLog } from "../log.ts";
import { closeKilledTurn } from "../recover.ts";
import { bundleOf } from "./copies.ts";
import { undoEnding } from "./events.ts";
import { lastChangingTurn } from "./history.ts";
import { recordedChanges, settledSession } from "./read.ts";
import { siteFor } from "./site.ts";
import type { TurnChanges, UndoOptions, UndoPlan, UndoResult, WhichTurn } from "./types.ts";

const LISTED_CONFLICTS = 50;

function cautionsOf({ closedLate, overlapped, gaps, undoes }: TurnChanges, undoing: Bundle): string[] {
  const oversize = undoing.changes.filter(({ before }) => before && before.size > MAX_KEPT_BYTES);
  return [
    ...(closedLate && !undoes
      ? ["The turn was killed and closed late, so its changes may include later edits."]
      : []),
    ...(overlapped && !undoes
      ? ["Another session ran here during the turn, so its changes may include that one's."]
      : []),
    ...gaps.slice(0, 3),
    ...oversize.map(
      ({ path }) => `${show(path).path} is too large to keep a copy of, so it cannot be brought back.`,
    ),
  ];
}

async function prepare(services: Services, session: Session, turn?: number): Promise<[UndoPlan, Bundle]> {
  const changes = await recordedChanges(services, session, turn);
  if (changes.count === 0) {
    const last = await lastChangingTurn(services.store.db, session);
    const hint = last
      ? `The last turn that did: muster undo ${shellWord(session.name)} --turn ${last}`
      : undefined;
    throw new MusterError("refused", changes.gaps[0] ?? `Turn ${changes.turn} changed no files.`, hint);
  }
  const site = siteFor(services, session);
  const bundle = bundleOf(site, changes);
  const undoing = { ...bundle, ...reversed(bundle) };
  const moved = `HEAD has moved since turn ${changes.turn} began. Undo changes files only, never commits or the index.`;
  const plan = {
    session: session.name,
    turn: changes.turn,
    files: changes.files,
    conflicts: await conflictsOf(site.tree.root, undoing),
    cautions: cautionsOf(changes, undoing),
    warnings: headOf(site.tree.root) === changes.head ? [] : [moved],
  };
  return [plan, undoing];
}

export async function planUndo(
  services: Services,
  name: string,
  { turn }: WhichTurn = {},
): Promise<UndoPlan> {
  const [plan] = await prepare(services, await settledSession(services, name), turn);
  return plan;
}

function refuseConflicts({ turn, conflicts }: UndoPlan): void {
  if (conflicts.length === 0) return;
  const list = conflicts.slice(0, LISTED_CONFLICTS).map(({ path, reason }) => `\n  ${path}: ${reason}`);
  throw new MusterError(
    "refused",
    `Turn ${turn} cannot be undone. ${plural(conflicts.length, "conflict")}:${list.join("")}`,
    "Nothing was changed. Undo later turns first, or put these files back as that turn left them.",
  );
}

export async function undoTurn(
  services: Services,
  name: string,
  options: UndoOptions = {},
): Promise<UndoResult> {
  return withLock(services, await findSession(services, name), options, async (log) => {
    const site = siteFor(services, log.session);
    const killed = log.session.open_turn ? OpenTurn.factsOf(site.storage, site.session)?.undoes : undefined;
    await closeKilledTurn(log);
    // Asking again after a crash means the same undo, and not the undo of it.
    if (killed && (options.turn ?? killed) === killed)
      return {
        ...(await recordedChanges(services, log.session)),
        warnings: ["An undo that had been cut off was finished."],
      };

    const [plan, undoing] = await prepare(services, log.session, options.turn);
    refuseConflicts(plan);
    if (plan.cautions.length > 0) {
      if (!(await options.confirm?.(plan)))
        throw new MusterError("refused", plan.cautions.join(" "), "Nothing was changed.");
      refuseConflicts({ ...plan, conflicts: await conflictsOf(site.tree.root, undoing) });
    }
    return { ...(await recordUndo(log, plan.turn, undoing)), warnings: plan.warnings };
  });
}

async function recordUndo(log: SessionLog, undoes: number, undoing: Bundle): Promise<TurnChanges> {
  const { name, runtime, turns } = log.session;
  const site = siteFor(log.services, log.session);
  const { root } = site.tree;
  const turn = await OpenTurn.start(site.storage, site.session, {
    turn: turns + 1,
    root,
    head: headOf(root),
    undoes,
  });
  try {
    const journalled = journal(site, turn, undoing);
    await log.append([{ type: "turn.started", runtime, origin: "undo" }]);
    const undone = await carryOut(site, turn, journalled);
    await log.append(undoEnding(undone, runtime));
    turn.discard();
    if (undone.failure)
      throw new MusterError("failed", `The undo failed (${undone.failure}), and was taken back.`);
    return { session: name, turn: turns + 1, ...undone.changeSet };
  } finally {
    turn.release();
  }
}
