import {
  type Memory,
  type Muster,
  MusterError,
  type SessionDetail,
  type TurnRange,
  type TurnSummary,
} from "../../index.ts";
import { link, numberIn, type Query, turnLink } from "../address.ts";
import { Empty, Page } from "../parts/page.tsx";
import { SessionFacts, TurnCharts } from "../parts/session-facts.tsx";
import { Turn } from "../parts/turn.tsx";

const PAGE_TURNS = 10;
const CHART_TURNS = 60;

/** A session outside the caller's lanes gets the same answer as one that does not exist. */
export async function heldSession(
  muster: Muster,
  name: string | undefined,
  range: TurnRange,
): Promise<SessionDetail> {
  const session = await muster.sessions.show(name ?? "", range);
  if (session.held) return session;
  throw new MusterError("not-found", `No session is named "${name}".`);
}

/** Changes whenever the transcript would. */
export const pulseOf = ({ lastSeq, running }: SessionDetail): string => `${lastSeq} ${running}`;

/**
 * Shows a page of turns from `turn`, or the latest. A page that follows the session asks again with `since`,
 * its own first turn, and so grows at its end.
 */
export async function transcriptView(muster: Muster, query: Query) {
  const [asked, since] = [numberIn(query, "turn"), numberIn(query, "since")];
  const session = await heldSession(muster, query.session, {
    last: asked && Math.max(CHART_TURNS, asked + (CHART_TURNS + PAGE_TURNS) / 2 - 1),
    count: CHART_TURNS,
  });
  const { name, turnCount } = session;
  const latest = Math.max(1, turnCount - PAGE_TURNS + 1);
  const from = since ?? Math.min(asked ?? latest, latest);
  const shown = session.turns.filter(({ turn }) => turn >= from && (since || turn < from + PAGE_TURNS));
  const [first, last] = [shown[0]?.turn ?? from, shown.at(-1)?.turn ?? 0];
  const events = await muster.sessions.events(name, { last, count: last - first + 1 });
  const memories = await recalledIn(muster, name, shown);
  const follow = last === turnCount && {
    "data-pulse": pulseOf(session),
    "data-pulse-source": link("pulse", { session: name }),
    "data-follow": link("session", { session: name, since: first }),
  };
  return (
    <Page title={name} caller={muster.caller} tab="Sessions">
      <div id="session" class="split" data-parts {...follow}>
        <aside id="side" data-parts>
          <SessionFacts session={session} />
          <TurnCharts session={session} shown={shown} />
          <form id="go-to-turn" class="search">
            <input type="hidden" name="session" value={name} />
            <input
              name="turn"
              inputmode="numeric"
              pattern="0*[1-9][0-9]*"
              placeholder="Go to turn"
              aria-label="Go to turn"
              autocomplete="off"
              data-key="/"
            />
          </form>
        </aside>
        <div id="turns" data-parts>
          {first > 1 && (
            <nav id="earlier" class="pager" aria-label="Earlier turns">
              <a href={turnLink(name, Math.max(1, first - PAGE_TURNS))} data-key="[">
                Earlier turns
              </a>
            </nav>
          )}
          {shown.map((summary) => (
            <Turn
              session={name}
              summary={summary}
              events={events.filter(({ turn }) => turn === summary.turn)}
              memories={memories}
              start={summary.turn === Math.min(asked ?? last, last)}
            />
          ))}
          {turnCount === 0 && <Empty>No turns yet.</Empty>}
          {last < turnCount && (
            <nav id="later" class="pager" aria-label="Later turns">
              <a href={turnLink(name, last + 1)} data-key="]">
                Later turns
              </a>
              <a href={turnLink(name)}>Latest</a>
            </nav>
          )}
        </div>
      </div>
    </Page>
  );
}

async function recalledIn(
  muster: Muster,
  session: string,
  turns: TurnSummary[],
): Promise<Map<string, Memory>> {
  const memories = new Map<string, Memory>();
  for (const id of new Set(turns.flatMap(({ recalled }) => recalled))) {
    try {
      memories.set(id, await muster.memory.get(id, { session }));
    } catch (error) {
      if (!(error instanceof MusterError && error.code === "not-found")) throw error;
    }
  }
  return memories;
}
