import { textTokens } from "../context/tokens.ts";
import { MusterError } from "../core/errors.ts";
import type { Recorded, SessionEvent } from "../core/events.ts";
import { type Account, book } from "../ledger/book.ts";
import { outOfView } from "../memory/sightings.ts";
import type { Services } from "../store/services.ts";
import { batches, type Db } from "../store/store.ts";
import { type Passage, withTerms } from "../store/text/terms.ts";
import { onRollback, transact } from "../store/transact.ts";
import { extendChain, type Link, linkOf, relinked } from "./chain.ts";
import { indexChangedFiles } from "./changes/index-files.ts";
import type { Place } from "./checkout.ts";
import type { Session } from "./find.ts";
import { passagesOf } from "./memory/indexing.ts";
import { storePlace } from "./places.ts";
import { eventOf } from "./read.ts";
import { storedForms } from "./stored-form.ts";

/** Few, because a statement is prepared for each number of rows, and holds on to the last ones it wrote. */
const EVENTS_A_STATEMENT = 32;

/** An event to append. `at` is given for one that happened earlier, elsewhere. */
export type NewEvent = SessionEvent & { at?: number };

export const accountOf = ({ tenant, user_name, id }: Session): Account => ({
  tenant,
  user_name,
  session_id: id,
});

export const takenOver = ({ name }: Session): MusterError =>
  new MusterError("busy", `Another writer has taken over the session "${name}".`);

/** The one way into a session's record: it redacts, chains, books and indexes each event in one transaction. */
export class SessionLog {
  private readonly storedForm: (event: SessionEvent) => SessionEvent;

  /** `session` must be locked, or new in a transaction that has not committed. It is kept up to date. */
  constructor(
    readonly services: Services,
    public session: Session,
    /** Takes over the indexing, which it must finish in the same transaction. */
    private readonly indexer?: { add(passages: Passage[]): void },
  ) {
    this.storedForm = storedForms(services.redact);
  }

  /** Commits `events`, with whatever `alongside` writes. They come back numbered, with their real text. */
  append(events: NewEvent[], alongside?: (tx: Db) => Promise<unknown>): Promise<Recorded[]> {
    const work = async (tx: Db) => {
      const recorded = await this.appendIn(tx, events);
      await alongside?.(tx);
      return recorded;
    };
    // The session's row keeps other writers out, and the totals are only added to.
    return transact(this.services.store.db, work, "read committed");
  }

  async appendIn(tx: Db, events: NewEvent[]): Promise<Recorded[]> {
    const { session } = this;
    const now = Date.now();
    let turn = session.turns;
    const recorded = events.map((event, index): Recorded => {
      if (event.type === "turn.started") turn++;
      return { ...event, seq: session.last_seq + index + 1, turn, at: event.at ?? now };
    });
    const stored = recorded.map((event): Recorded => ({ ...event, ...this.storedForm(event) }));
    await this.write(tx, extendChain(session.head, stored), stored);
    return recorded;
  }

  /**
   * Appends the next events of a record that was kept elsewhere. They keep their salts, and so their hashes up
   * to the first one that redaction changes. An erased event keeps its digest.
   */
  async restoreIn(tx: Db, originals: Link[]): Promise<void> {
    const stored: Recorded[] = [];
    let previous = this.session.head;
    const links = originals.map((original) => {
      const event = eventOf(original);
      const safe = event && { ...event, ...this.storedForm(event) };
      if (safe) stored.push(safe);
      const link = safe ? linkOf(previous, safe, original.salt ?? "") : relinked(previous, original);
      previous = link.hash;
      return link;
    });
    await this.write(tx, links, stored);
  }

  private async write(tx: Db, links: Link[], stored: Recorded[]): Promise<void> {
    const { session } = this;
    const progress = progressAfter(session, links, stored);

    const { numUpdatedRows } = await tx
      .updateTable("sessions")
      .set(progress)
      .where((row) => row.and({ id: session.id, head: session.head, writer: session.writer }))
      .executeTakeFirst();
    if (numUpdatedRows === 0n) throw takenOver(session);
    for (const batch of batches(links, EVENTS_A_STATEMENT))
      await tx
        .insertInto("events")
        .values(batch.map((link) => ({ ...link, session_id: session.id })))
        .execute();
    await book(tx, accountOf(session), stored);
    const passages = passagesOf(session.id, stored);
    if (this.indexer) this.indexer.add(passages);
    else await this.services.store.text.add(tx, "event", withTerms(passages));
    if (stored.some(({ type }) => type === "compaction")) await outOfView(tx, { session_id: session.id });
    await indexChangedFiles(tx, session.id, stored);
    this.session = { ...session, ...progress };
    onRollback(tx, () => {
      this.session = session;
    });
  }

  /** Changes what the session remembers outside its chain, such as its runtime or access level. */
  async update(fields: Partial<Omit<Session, "id">>): Promise<void> {
    const { id, writer } = this.session;
    const { numUpdatedRows } = await this.services.store.db
      .updateTable("sessions")
      .set(fields)
      .where((row) => row.and({ id, writer }))
      .executeTakeFirst();
    if (numUpdatedRows === 0n) throw takenOver(this.session);
    this.session = { ...this.session, ...fields };
  }

  /** Sets the session's directory on this machine. */
  async moveTo(place: Place): Promise<void> {
    await storePlace(this.services, this.session.id, place);
    this.session = { ...this.session, ...place, machine: this.services.machine };
  }
}

function progressAfter(session: Session, links: Link[], events: Recorded[]) {
  let { turns, last_seq, head, open_turn, last_used_at, word_tokens, history_tokens } = session;
  for (const link of links) {
    ({ turn: turns, seq: last_seq, hash: head } = link);
    last_used_at = Math.max(last_used_at, link.at);
    if (link.type === "turn.started") open_turn = 1;
    if (link.type === "turn.ended") open_turn = 0;
  }
  for (const event of events) {
    if (event.type === "prompt") word_tokens += textTokens(event.text);
    history_tokens += textTokens(wordsOf(event));
  }
  return { turns, last_seq, head, open_turn, last_used_at, word_tokens, history_tokens };
}

/** What an event adds to the conversation. */
export function wordsOf(event: SessionEvent): string {
  if (event.type === "tool.call") return event.name + JSON.stringify(event.input);
  if (event.type === "tool.result") return event.output;
  return event.type === "prompt" || event.type === "reply" || event.type === "note" ? event.text : "";
}
