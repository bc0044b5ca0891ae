import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openMuster } from "../../src/index.ts";
import { PROJECT } from "../support/paths.ts";
import { createWorld } from "../support/world.ts";

const SAMPLES = join(PROJECT, "../shared/data/native");
const ID = "019cad00-0001-7000-8000-00000000c0de";

const PLACES = {
  claude: `.claude/projects/-sample/${ID}.jsonl`,
  codex: `.codex/sessions/2026/03/02/rollout-2026-03-02T09-00-00-${ID}.jsonl`,
  pi: `.pi/agent/sessions/--sample--/2026-03-02T09-00-00-000Z_${ID}.jsonl`,
};

/** Each request's tokens read and written, counted in the plainest way that each format allows. */
const REQUESTS = {
  claude(lines) {
    const byId = new Map(
      lines.filter(({ message }) => message?.usage).map(({ message }) => [message.id, message.usage]),
    );
    return [...byId.values()].map((u) => [
      u.input_tokens + u.cache_read_input_tokens + u.cache_creation_input_tokens,
      u.output_tokens,
    ]);
  },
  codex(lines) {
    const counts = lines.flatMap(({ payload }) => (payload?.type === "token_count" && payload.info) || []);
    const byTotal = new Map(
      counts.map((info) => [JSON.stringify(info.total_token_usage), info.last_token_usage]),
    );
    return [...byTotal.values()].map((u) => [u.input_tokens, u.output_tokens]);
  },
  pi: (lines) =>
    lines
      .flatMap(({ message }) => message?.usage ?? [])
      .map((u) => [u.input + u.cacheRead + u.cacheWrite, u.output]),
};

test.for([
  ["claude-1.0.98", 1],
  ["claude-2.1.12", 1],
  ["claude-2.1.33", 3],
  ["codex-0.118.0", 2],
  ["codex-0.139.0", 1],
  ["codex-0.146.0", 4],
  ["pi-v1", 4],
  ["pi-v3", 2],
] as const)(
  "the public sample %s adopts with %i turns and the right totals",
  async ([sample, turns], { skip }) => {
    skip(!existsSync(SAMPLES), "../shared/data is not here");
    const [runtime] = sample.split("-");
    const content = readFileSync(join(SAMPLES, `${sample}.jsonl`), "utf8");
    const world = await createWorld();
    world.write(join(world.home, PLACES[runtime]), content);
    const muster = await openMuster({ env: world.env });
    onTestFinished(() => muster.close());

    const adoptions = await muster.threads.adopt("all");
    expect(adoptions).toMatchObject([{ runtime, status: "adopted", turns, damage: [] }]);
    const requests = REQUESTS[runtime](
      content
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    );
    const sum = (column: number) => requests.reduce((total, request) => total + request[column], 0);
    const { input, cacheRead, cacheWrite, output } = (await muster.tokens()).total.usage;
    expect([input + cacheRead + cacheWrite, output]).toEqual([sum(0), sum(1)]);
    expect((await muster.verify()).faults).toEqual([]);
  },
);
