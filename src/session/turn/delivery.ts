import type { Handoff } from "../../context/handoff.ts";
import { textTokens, tokensOf } from "../../context/tokens.ts";
import { WHOLE_BELOW } from "../../context/types.ts";
import { formatTokens, plural } from "../../core/format.ts";
import type { Runtime, TurnRequest } from "../../runtimes/contract.ts";
import { modelsOf } from "../find.ts";
import { Recall } from "../memory/recall.ts";
import { foldOptionsFor } from "../thread-cost.ts";
import { type Range, type Thread, unseen } from "../threads.ts";
import { loadConversation, missedHistory } from "./history.ts";
import type { Turn } from "./state.ts";

const WORDS_CUT =
  "Your own messages alone overflow the model's window, so the oldest of them were folded too.";

/** What a runtime is given before the prompt, or with it. */
export interface Delivery extends Pick<TurnRequest, "history" | "conversation"> {
  /** About how many tokens that comes to. */
  tokens: number;
  /** To be called once the runtime has taken it. */
  accepted(): Promise<void>;
  /** What the user should know of it, once the runtime has taken it. */
  report(): string[];
  /** To be called when the runtime has finished. */
  settle?(): Promise<void>;
}

/** One mechanism serves a lost thread, a change of runtime, a fork and an import: send what it has not seen. */
export async function prepareDelivery(
  turn: Turn,
  runtime: Runtime,
  thread: Thread | undefined,
): Promise<Delivery> {
  const { services, session } = turn;
  const { db } = services.store;
  const model = modelsOf(session)[runtime.name] ?? thread?.load?.model ?? null;
  const options = foldOptionsFor(session, model, services.settings);
  const promptSeq = turn.events.find((event) => event.type === "prompt")?.seq ?? session.last_seq;
  const recall = await Recall.open(turn, runtime);
  const accepted = () => recall.accepted();

  if (!runtime.can.thread) {
    const earlier = await recall.earlierNotes();
    const conversation = await loadConversation(db, session, promptSeq - 1, options, earlier);
    if (turn.options.context === "fresh" && session.history_tokens >= WHOLE_BELOW)
      conversation.foldAtNextRequest();
    if (earlier.size > 0) await recall.afterFolding(earlier, conversation.request(Date.now()));
    for (const { message, pinned } of await recall.notes({ resumed: true }))
      conversation.insert(message, { pinned });
    let added = turn.events.findIndex((event) => event.seq === promptSeq);
    const request = () => {
      for (const event of turn.events.slice(added)) conversation.add(event);
      added = turn.events.length;
      return conversation.request(Date.now());
    };
    request();
    return {
      history: [],
      tokens: 0,
      accepted,
      conversation: request,
      report: () => (conversation.wordsCut ? [WORDS_CUT] : []),
      settle: () => turn.log.update({ fold_state: JSON.stringify(conversation.state) }),
    };
  }

  // The prompt goes separately, so that the live request comes last.
  const seen: Range[] = [...(thread?.seen ?? []), [promptSeq, promptSeq]];
  const missed = await missedHistory(db, session, unseen(seen, session.last_seq), options);
  const notes = (await recall.notes({ resumed: thread !== undefined })).map(({ message }) => message);
  const history = [...missed.messages, ...notes];
  return {
    history,
    tokens: missed.tokens + tokensOf(notes) + textTokens(turn.prompt),
    accepted,
    conversation: () => history,
    report: () => [...carried(runtime, missed), ...(missed.wordsCut ? [WORDS_CUT] : [])],
  };
}

function carried(runtime: Runtime, missed: Handoff) {
  const turns = missed.messages.filter((message) => message.role === "user").length;
  if (turns === 0) return [];
  const folded = missed.folded ? `steps ${missed.folded.from}–${missed.folded.to} folded` : "nothing folded";
  const size = `about ${formatTokens(missed.tokens)} tokens, ${folded}`;
  return [`Carried ${plural(turns, "earlier turn")} to ${runtime.name} (${size}).`];
}
