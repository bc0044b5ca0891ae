import { POLICIES } from "./policies.ts";
import { Reader } from "./reader.ts";
import { emptyTally, play, type Rules, type Tally } from "./score.ts";
import type { Benchmark, PolicyName, Scores, Transcript } from "./types.ts";

function eachPolicy<Value>(make: (name: PolicyName) => Value): Record<PolicyName, Value> {
  return {
    replay: make("replay"),
    "keep-5": make("keep-5"),
    careful: make("careful"),
    balanced: make("balanced"),
    lean: make("lean"),
    "between-turns": make("between-turns"),
  };
}

/** Plays each transcript through each policy twice: as it happened, and fetching whatever a call lacks. */
export async function scoreAll(
  transcripts: Iterable<Transcript> | AsyncIterable<Transcript>,
  rules: Omit<Rules, "refetches">,
): Promise<Benchmark> {
  const tallies = eachPolicy(() => ({ plain: emptyTally(), refetching: emptyTally() }));
  for await (const transcript of transcripts) {
    const reader = new Reader();
    eachPolicy((name) => {
      const { plain, refetching } = tallies[name];
      play(transcript, POLICIES[name](rules.cache), { ...rules, refetches: false }, reader, plain);
      play(transcript, POLICIES[name](rules.cache), { ...rules, refetches: true }, reader, refetching);
    });
  }
  return { calls: tallies.replay.plain.calls, policies: eachPolicy((name) => scoresOf(tallies[name])) };
}

function scoresOf({ plain, refetching }: { plain: Tally; refetching: Tally }): Scores {
  const share = ({ present, needed }: Tally["names"]) => (needed === 0 ? 1 : present / needed);
  return {
    raw: plain.raw,
    billed: Math.round(plain.billed),
    charged: Math.round(refetching.billed),
    names: share(plain.names),
    anchors: share(plain.anchors),
    extraCalls: refetching.extraCalls / (plain.calls || 1),
  };
}
