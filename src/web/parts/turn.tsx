import { oneLine } from "../../cli/output.ts";
import { wasteText } from "../../cli/spending.ts";
import { describeCall } from "../../cli/step-label.ts";
import { formatTokens, formatUsd } from "../../core/format.ts";
import {
  type Memory,
  promptTokens,
  type Recorded,
  type ToolCall,
  type ToolResult,
  type TurnSummary,
} from "../../index.ts";
import { link, turnLink } from "../address.ts";
import { ChangeCard, ChangesSoFar } from "./changes.tsx";
import { Prose } from "./prose.tsx";
import { Moment } from "./text.tsx";

interface TurnProps {
  session: string;
  summary: TurnSummary;
  events: Recorded[];
  /** The recalled memories that can still be read, by id. */
  memories: Map<string, Memory>;
  /** The page opens at this turn. */
  start: boolean;
}

/** Each part has an id, by which the script updates a running turn in place. */
export function Turn(props: TurnProps) {
  const { session, summary, events, start } = props;
  const { turn, status, waste, error } = summary;
  const results = resultsOf(events);
  return (
    <article
      id={`turn-${turn}`}
      class="turn"
      tabindex={-1}
      data-row
      data-parts
      data-start={start || undefined}
    >
      <TurnHeader session={session} summary={summary} />
      {events.map((event) =>
        event.type === "tool.call" ? (
          <Step session={session} call={event} result={results.get(event.seq)} />
        ) : (
          <Entry {...props} event={event} />
        ),
      )}
      {status === "running" && <ChangesSoFar session={session} turn={turn} seq={events.at(-1)?.seq} />}
      {error && (
        <p id={`error-${turn}`} class="aside failed">
          {error.message} {error.hint}
        </p>
      )}
      {waste && (
        <p id={`waste-${turn}`} class="aside warn">
          {wasteText(waste)}
        </p>
      )}
    </article>
  );
}

/** Each call's result, by the call's `seq`. A model may use one id again within a turn. */
function resultsOf(events: Recorded[]) {
  const calls = new Map<string, number>();
  const results = new Map<number | undefined, Recorded<ToolResult>>();
  for (const event of events) {
    if (event.type === "tool.call") calls.set(event.id, event.seq);
    if (event.type === "tool.result") results.set(calls.get(event.id), event);
  }
  return results;
}

function TurnHeader({ session, summary }: Pick<TurnProps, "session" | "summary">) {
  const { turn, at, status, origin, runtime, model, usage, costUsd, changes } = summary;
  return (
    <header id={`header-${turn}`}>
      <h2>
        <a href={turnLink(session, turn)}>Turn {turn}</a>
      </h2>
      <Moment at={at} />
      {origin !== "undo" && (
        <span>
          {runtime} {model}
        </span>
      )}
      {origin === "outside" && <span class="tag">outside Muster</span>}
      {changes?.undoes && <span class="tag">undo of turn {changes.undoes}</span>}
      {status !== "completed" && <span class={`tag ${status}`}>{status}</span>}
      {promptTokens(usage) > 0 && (
        <span class="spend">
          {formatTokens(promptTokens(usage))} in · {formatTokens(usage.output)} out · {formatUsd(costUsd)}
        </span>
      )}
    </header>
  );
}

function Step({
  session,
  call,
  result,
}: {
  session: string;
  call: Recorded<ToolCall>;
  result?: Recorded<ToolResult>;
}) {
  const [name, ...subject] = oneLine(describeCall(call), 200).split(" ");
  const seconds = Math.round(((result?.at ?? 0) - call.at) / 1000);
  const trouble = result?.denied ? "denied" : result?.isError && "failed";
  return (
    <details
      id={`event-${call.seq}`}
      class="step"
      data-source={link("step", { session, turn: call.turn, seq: call.seq })}
    >
      <summary>
        <b>{name}</b>
        <code>{subject.join(" ")}</code>
        {trouble && <span class="tag failed">{trouble}</span>}
        <span class="took">{result ? seconds > 0 && `${seconds}s` : "…"}</span>
      </summary>
    </details>
  );
}

function Entry({ session, event, memories }: TurnProps & { event: Recorded }) {
  const id = `event-${event.seq}`;
  switch (event.type) {
    case "prompt":
      return (
        <p id={id} class="prompt">
          {event.text}
        </p>
      );
    case "reply":
      return (
        <div id={id} class="reply">
          <Prose text={event.text} />
        </div>
      );
    case "notice":
    case "note":
      return (
        <p id={id} class="aside">
          {event.text}
        </p>
      );
    case "compaction":
      return (
        <p id={id} class="aside">
          The runtime replaced the thread's history with a summary.
        </p>
      );
    case "recall":
      return (
        <details id={id} class="step recall">
          <summary>
            <b>recalled {event.memoryIds.length}</b>
            <span>{oneLine(event.memoryIds.map((one) => memories.get(one)?.text ?? "").join(" "), 200)}</span>
          </summary>
          <ul>
            {event.memoryIds.map((one) => (
              <li>
                <code>{one}</code> {memories.get(one)?.text ?? <i>Forgotten, or outside your lanes.</i>}
              </li>
            ))}
          </ul>
        </details>
      );
    case "changes":
      return <ChangeCard session={session} changes={event} />;
    default:
      return null;
  }
}
