import type { AssistantMessage, Message } from "../../core/messages.ts";
import { needsOf } from "./needs.ts";
import type { Reader, Reading } from "./reader.ts";
import type { Policy, Transcript } from "./types.ts";

const KINDS = ["names", "anchors"] as const;
const CACHE = { least: 1024, read: 0.1, write: 1.25 };

export interface Rules {
  /** Whether a repeated prefix is billed at the cache's price. */
  cache: boolean;
  /** Whether a call counts its own answer, as the published scenarios do. */
  countsAnswer: boolean;
  /** Whether a call that lacks something fetches it and is sent again. */
  refetches: boolean;
}

export const emptyTally = () => ({
  calls: 0,
  extraCalls: 0,
  raw: 0,
  billed: 0,
  names: { needed: 0, present: 0 },
  anchors: { needed: 0, present: 0 },
});
export type Tally = ReturnType<typeof emptyTally>;

/** Plays a transcript through a policy, and adds what its requests cost and lacked to `tally`. */
export function play(transcript: Transcript, policy: Policy, rules: Rules, { read }: Reader, tally: Tally) {
  const latest = { names: new Map<string, string>(), anchors: new Map<string, string>() };
  let previous: Reading[] = [];

  function send(call: AssistantMessage & { at: number }): Reading[] {
    const request = policy.request(call.at).map(read);
    const counted = rules.countsAnswer ? [...request, read(call)] : request;
    tally.raw += tokensIn(counted);
    tally.billed += rules.cache ? bill(counted, previous) : tokensIn(counted);
    previous = counted;
    return request;
  }

  /** The latest messages that hold what `call` needs and `request` lacks. */
  function lacking(call: AssistantMessage, request: Reading[]): Set<string> {
    const holders = new Set<string>();
    const needs = needsOf(call);
    for (const kind of KINDS) {
      for (const need of needs[kind]) {
        const holder = latest[kind].get(need);
        if (holder === undefined) continue;
        tally[kind].needed += 1;
        if (request.findLast((sent) => sent[kind].has(need))) tally[kind].present += 1;
        else holders.add(holder);
      }
    }
    return holders;
  }

  for (const message of transcript) {
    if (message.role === "assistant") {
      tally.calls += 1;
      const holders = lacking(message, send(message));
      if (rules.refetches && holders.size > 0) {
        tally.extraCalls += 1;
        for (const added of fetched([...holders], `fetch${tally.calls}`))
          policy.add({ ...added, at: message.at });
        send(message);
      }
    }
    policy.add(message);
    const reading = read(message);
    for (const kind of KINDS) for (const held of reading[kind]) latest[kind].set(held, reading.plain);
  }
}

const fetched = (texts: string[], id: string): Message[] => [
  {
    role: "assistant",
    text: "",
    toolCalls: [{ id, name: "mcp__muster__fetch_steps", input: { from: 1000, to: 1000 } }],
  },
  { role: "tool", callId: id, text: texts.join("\n"), isError: false },
];

const tokensIn = (request: Reading[]) => request.reduce((sum, { tokens }) => sum + tokens, 0);

function bill(request: Reading[], previous: Reading[]): number {
  const tokens = tokensIn(request);
  if (tokens < CACHE.least) return tokens;
  const changed = request.findIndex((message, index) => message !== previous[index]);
  const shared = changed < 0 ? tokens : tokensIn(request.slice(0, changed));
  const cached = shared < CACHE.least ? 0 : shared;
  return cached * CACHE.read + (tokens - cached) * CACHE.write;
}
