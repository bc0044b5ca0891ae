import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { POLICIES } from "../../src/context/benchmark/policies.ts";
import { Reader } from "../../src/context/benchmark/reader.ts";
import { emptyTally, play } from "../../src/context/benchmark/score.ts";
import { readTranscripts } from "../../src/session/transcript-files.ts";
import { PROJECT } from "../support/paths.ts";
import { chat, query } from "../support/record.ts";
import { createWorld, run, say } from "../support/world.ts";

const TRANSCRIPTS = join(PROJECT, "../shared/data/transcripts");
const ABSENT = "../shared/data/transcripts is not here";

test("with no cache, the scenarios give the published totals, and folding beats them", async () => {
  const { calls, policies } = await query(await createWorld(), "benchmark", "--no-cache");
  expect(calls).toBe(170);
  expect(Math.abs(policies.replay.raw / 875_800 - 1)).toBeLessThan(0.01);
  expect(Math.abs(policies["keep-5"].raw / 355_200 - 1)).toBeLessThan(0.01);
  expect(policies.balanced.raw).toBeLessThan(320_000);
  expect(policies.lean.raw).toBeLessThan(177_000);
});

test("with a cache, no profile bills more than replay, where keep-5 bills over twice as much", async () => {
  const {
    replay,
    "keep-5": keepFive,
    ...profiles
  } = (await query(await createWorld(), "benchmark")).policies;
  expect(keepFive.billed / replay.billed).toBeCloseTo(2.34, 1);
  for (const { billed } of Object.values(profiles)) expect(billed).toBeLessThanOrEqual(replay.billed);
});

test("the report shows both ways, fits 80 columns and repeats byte for byte", async () => {
  const world = await createWorld();
  const [first, second] = [await world.muster(["benchmark"]), await world.muster(["benchmark"])];
  expect(first.stdout).toMatch(/no prompt cache.*a prompt cache.*task success/s);
  expect(first.stdout).not.toMatch(/.{81}/);
  expect(second.stdout).toBe(first.stdout);
});

test("real transcripts score as docs/folding.md says they must", async ({ skip }) => {
  skip(!existsSync(TRANSCRIPTS), ABSENT);
  const { calls, policies } = await query(await createWorld(), "benchmark", "--transcripts", TRANSCRIPTS);
  const { replay, balanced, careful, "keep-5": keepFive } = policies;
  const charged = (name) => policies[name].charged / replay.billed;

  expect([calls, Math.round(replay.raw / 1e5), Math.round(replay.billed / 1e4)]).toEqual([2677, 2057, 2352]);
  const baseline = [
    keepFive.billed / replay.billed,
    charged("keep-5"),
    keepFive.names,
    keepFive.anchors,
    keepFive.extraCalls,
  ];
  expect(baseline).toEqual([0.587, 0.793, 0.917, 0.751, 0.123].map((share) => expect.closeTo(share, 2)));
  expect(charged("balanced")).toBeLessThanOrEqual(0.37);
  expect(balanced.anchors).toBeGreaterThanOrEqual(0.77);
  expect(balanced.names).toBeGreaterThanOrEqual(0.99);
  expect(balanced.extraCalls).toBeLessThanOrEqual(0.065);
  expect(charged("careful")).toBeLessThanOrEqual(0.54);
  expect(careful.anchors).toBeGreaterThanOrEqual(0.9);
  expect(charged("between-turns")).toBeLessThanOrEqual(0.54);
});

test("no real session is billed above replay", async ({ skip }) => {
  skip(!existsSync(TRANSCRIPTS), ABSENT);
  for (const file of readdirSync(TRANSCRIPTS)) {
    const [transcript] = await readTranscripts(join(TRANSCRIPTS, file));
    const reader = new Reader();
    const [replay, balanced] = [POLICIES.replay, POLICIES.balanced].map((policy) => {
      const tally = emptyTally();
      play(transcript, policy(true), { cache: true, countsAnswer: false, refetches: false }, reader, tally);
      return tally.billed;
    });
    expect(balanced, file).toBeLessThanOrEqual(replay);
  }
});

const USER = '{"role":"user","text":"Hello"}';
const ASSISTANT = '{"role":"assistant","text":"Hi"}';

test("a transcript saved on Windows scores the same", async () => {
  const files = {
    "a/t.jsonl": `${USER}\n${ASSISTANT}`,
    "b/T.JSONL": `\uFEFF${USER}\r\n\r\n${ASSISTANT}\r\n`,
  };
  const world = await createWorld({ files });
  const clean = await query(world, "benchmark", "--transcripts", "a");
  expect(clean).toMatchObject({ calls: 1, policies: { replay: { raw: 6 } } });
  expect(await query(world, "benchmark", "--transcripts", "b")).toEqual(clean);
});

test.each([
  [`${USER}\n{"role":`, /t\.jsonl, line 2: not valid JSON/],
  ['{"role":"robot"}', /line 1: role: must be system, user/],
  ['{"role":"tool","text":""}', /line 1: toolCallId/],
  ['{"role":"user","content":"Hello"}', /line 1: text/],
  [USER, /no \.jsonl transcript with an assistant message/],
  [`${USER}\n`.repeat(10_001), /limit of 10,000 messages/],
])("a bad transcript is refused with its cause (%#)", async (text, cause) => {
  const world = await createWorld({ files: { "t.jsonl": text } });
  const { code, stderr } = await world.muster(["benchmark", "--transcripts", "."]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(cause)]);
});

test("--sessions scores the caller's own sessions", async () => {
  const world = await createWorld();
  world.model.script(run("echo one"), say("Done."));
  await chat(world, "--runtime", "native", "Go");
  expect((await query(world, "benchmark", "--sessions")).calls).toBe(2);
  expect((await world.muster(["benchmark", "--sessions", "--user", "other"])).code).toBe(4);
});
