import { basename } from "node:path";
import { costText } from "../../cli/spending.ts";
import { formatTokens } from "../../core/format.ts";
import { type Muster, type SearchHit, type SessionSummary, totalTokens } from "../../index.ts";
import { type Query, turnLink } from "../address.ts";
import { PAGE_SIZE, Pager, pageIn, SearchBox } from "../parts/controls.tsx";
import { Empty, Page } from "../parts/page.tsx";
import { Ago, count, Snippet } from "../parts/text.tsx";

const HITS = 30;

/** A search finds sessions by name, and turns by what was said and done in them. */
export async function sessionsView(muster: Muster, query: Query) {
  const words = query.q?.trim();
  const page = pageIn(query);
  const sessions = await muster.sessions.list({ named: words, held: true, ...page });
  const hits = words && page.offset === 0 ? await muster.search(words, { limit: HITS }) : [];
  return (
    <Page title="Sessions" caller={muster.caller} tab="Sessions">
      <div class="heading">
        <h1>Sessions</h1>
        <SearchBox label="Search names, prompts, replies and output" query={query} />
      </div>
      {sessions.length > 0 && <SessionTable sessions={sessions.slice(0, PAGE_SIZE)} />}
      <Pager view="" query={query} rows={sessions} />
      {hits.length > 0 && <Hits hits={hits} />}
      {sessions.length + hits.length === 0 && (
        <Empty>
          {words || page.offset > 0 ? (
            "Nothing found."
          ) : (
            <>
              No sessions yet. Start one with <code>muster</code>, or bring in your threads with{" "}
              <code>muster adopt</code>.
            </>
          )}
        </Empty>
      )}
    </Page>
  );
}

const SessionTable = ({ sessions }: { sessions: SessionSummary[] }) => (
  <table class="card">
    <thead>
      <tr>
        <th>Name</th>
        <th class="wide">Directory</th>
        <th class="wide">Runtime</th>
        <th class="number">Turns</th>
        <th class="number wide">Tokens</th>
        <th class="number">Cost</th>
        <th class="number">Used</th>
      </tr>
    </thead>
    <tbody>
      {sessions.map((session) => (
        <tr>
          <td class="name">
            <a href={turnLink(session.name)} data-row>
              {session.name}
            </a>{" "}
            {session.running && <span class="tag running">running</span>}
          </td>
          <td class="wide muted" title={session.cwd}>
            {basename(session.cwd)}
          </td>
          <td class="wide">
            {session.runtime} <span class="muted">{session.model}</span>
          </td>
          <td class="number">{count(session.turns)}</td>
          <td class="number wide">{formatTokens(totalTokens(session.usage))}</td>
          <td class="number">{costText(session)}</td>
          <td class="number muted">
            <Ago at={session.lastUsedAt} />
          </td>
        </tr>
      ))}
    </tbody>
  </table>
);

const Hits = ({ hits }: { hits: SearchHit[] }) => (
  <section>
    <h2>Best matching turns</h2>
    <ol class="card rows">
      {hits.map((hit) => (
        <li>
          <div class="meta">
            <a class="name" href={turnLink(hit.session, hit.turn)} data-row>
              {hit.session}
            </a>
            <span>Turn {hit.turn}</span>
            <span>{hit.kind}</span>
            <Ago at={hit.at} />
          </div>
          <Snippet hit={hit} />
        </li>
      ))}
    </ol>
  </section>
);
