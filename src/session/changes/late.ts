import type { TurnEnded } from "../../core/events.ts";
import { closeLate } from "../../observer/late.ts";
import { OpenTurn } from "../../observer/open-turn.ts";
import type { NewEvent, SessionLog } from "../log.ts";
import { eventsFor, undoEnding } from "./events.ts";
import { siteFor } from "./site.ts";

/** Ends a killed turn, with its changes if it ran on this machine. A killed undo is carried to its end instead. */
export async function endKilledTurn(log: SessionLog, ended: TurnEnded & NewEvent): Promise<void> {
  const site = siteFor(log.services, log.session);
  const turn = await OpenTurn.resume(site.storage, site.session);
  try {
    const late = turn?.facts.turn === log.session.turns ? await closeLate(site, turn) : null;
    const changes = late ? eventsFor(late.changeSet).map((event) => ({ ...event, at: ended.at })) : [];
    await log.append(late?.changeSet.undoes ? undoEnding(late, ended.runtime) : [...changes, ended]);
  } catch (error) {
    turn?.release();
    throw error;
  }
  turn?.discard();
}
