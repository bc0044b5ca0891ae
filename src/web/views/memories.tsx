import { authorText } from "../../cli/memory-printer.ts";
import type { Memory, Muster } from "../../index.ts";
import { link, type Query, turnLink } from "../address.ts";
import { PAGE_SIZE, Pager, pageIn, SearchBox } from "../parts/controls.tsx";
import { Empty, Page } from "../parts/page.tsx";
import { Ago, count } from "../parts/text.tsx";

/** No label holds a tab, so it can part a lane's scopes in an address. */
const BETWEEN_SCOPES = "\t";

const laneName = (scopes: string[]) => scopes.join(" + ");

/** The caller's own lanes here, or with `session` the lanes of that session. */
export async function memoriesView(muster: Muster, query: Query) {
  const [session, chosen, words] = [query.session, query.lane, query.q?.trim()].map(
    (text) => text || undefined,
  );
  const where = { session, scopes: chosen?.split(BETWEEN_SCOPES) };
  const lanes = await muster.memory.lanes({ session });
  const memories = await (words
    ? muster.memory.search(words, { ...where, limit: PAGE_SIZE })
    : muster.memory.list({ ...where, ...pageIn(query) }));
  const laneLink = (name: string, size: number, lane?: string) => (
    <a
      href={link("memories", { session, lane, q: words })}
      aria-current={lane === chosen ? "true" : undefined}
    >
      <span>{name}</span>
      <span class="muted">{count(size)}</span>
    </a>
  );
  return (
    <Page title="Memories" caller={muster.caller} tab="Memories">
      <div class="heading">
        <h1>
          Memories{" "}
          {session && (
            <small>
              that <a href={turnLink(session)}>{session}</a> can recall
            </small>
          )}
        </h1>
        <SearchBox label="Search memories" query={query} />
      </div>
      <div class="split">
        <nav class="lanes" aria-label="Lanes">
          {laneLink(
            "All lanes",
            lanes.reduce((sum, lane) => sum + lane.count, 0),
          )}
          {lanes.map((lane) => laneLink(laneName(lane.scopes), lane.count, lane.scopes.join(BETWEEN_SCOPES)))}
        </nav>
        <div>
          {memories.length > 0 ? (
            <ol class="card rows">
              {memories.slice(0, PAGE_SIZE).map((memory) => (
                <Row memory={memory} />
              ))}
            </ol>
          ) : (
            <Empty>
              {lanes.length > 0 ? (
                "Nothing found."
              ) : (
                <>
                  No memories here yet. Add one with <code>muster memory add</code>.
                </>
              )}
            </Empty>
          )}
          <Pager view="memories" query={query} rows={memories} />
        </div>
      </div>
    </Page>
  );
}

const Row = ({ memory }: { memory: Memory }) => (
  <li tabindex={-1} data-row>
    <p>{memory.text}</p>
    <div class="meta">
      {memory.pinned && <span class="tag pinned">pinned</span>}
      <span class="tag">{laneName(memory.scopes)}</span>
      <code>{memory.id}</code>
      <span>{authorText(memory)}</span>
      {memory.session !== null && (
        <a href={turnLink(memory.session, memory.turn ?? undefined)}>{memory.session}</a>
      )}
      <Ago at={memory.createdAt} />
    </div>
  </li>
);
