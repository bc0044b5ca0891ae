import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addUsage, NO_USAGE } from "../../src/core/usage.ts";
import { PROJECT } from "../support/paths.ts";
import { fail, run, say } from "../support/world.ts";
import { jsonLines, ofType, setUpPi } from "./setup.ts";

const SAMPLES = join(PROJECT, "../shared/data/native");
const HEADER = { type: "session", version: 3, id: "t", cwd: "/project" };

const total = (entries) =>
  ofType(entries, "usage").reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE);
const entry = (id, parentId, message) => ({ type: "message", id, parentId, message });
const asked = (id, parentId) => entry(id, parentId, { role: "user", content: id });
const answered = (id, parentId, stopReason = "stop") =>
  entry(id, parentId, { role: "assistant", content: id, usage: { output: 1 }, responseId: id, stopReason });

async function withFile(text: string) {
  const pi = await setUpPi();
  return { ...pi, path: pi.world.write(pi.agentFile("sessions/--project--/t.jsonl"), text) };
}

test("reads what Pi wrote, and gives a fork's copies the same request ids", async () => {
  const { world, model, bare, transcripts, readThread } = await setUpPi();
  model.script(run("echo hi"), say("It says hi."));
  await bare("--name", "Greeting", "Run it");
  const [file] = await transcripts.list();
  await bare("--fork", file.path, "And now?");
  const fork = (await transcripts.list()).find(({ id }) => id !== file.id);

  const [original, copy] = [await readThread(file.id), await readThread(fork.id)];

  expect(await transcripts.describe(file)).toEqual({
    cwd: world.repo,
    title: "Greeting",
    firstPrompt: "Run it",
    parentId: null,
  });
  expect(original.entries.filter(({ type }) => type !== "usage")).toMatchObject([
    { type: "prompt", text: "Run it", own: false, at: expect.any(Number) },
    { type: "tool.call", name: "bash", input: { command: "echo hi" } },
    { type: "tool.result", output: "hi\n", isError: false },
    { type: "reply", text: "It says hi." },
  ]);
  const requests = ofType([...original.entries, ...copy.entries], "usage");
  expect(total([...new Map(requests.map((each) => [each.requestId, each])).values()])).toEqual(model.bill());
  expect(transcripts.resumeCommand(file)).toEqual(["pi", "--session", file.path]);
});

test("finds threads in the folders that Pi's variable and setting name", async () => {
  const { world, bare, configurePi, transcripts } = await setUpPi({
    env: { PI_CODING_AGENT_SESSION_DIR: "~/by-variable" },
  });
  await bare("One");
  configurePi({ sessionDir: "~/by-setting" });
  await world.spawn("pi", ["-p", "Two"], { stdin: "", env: { PI_CODING_AGENT_SESSION_DIR: undefined } }).done;

  const described = await Promise.all((await transcripts.list()).map(transcripts.describe));

  expect(described.map(({ firstPrompt }) => firstPrompt)).toEqual(["One", "Two"]);
  expect(transcripts.locations).toContain(join(world.home, "by-setting"));
  expect(await transcripts.find("../../config")).toBeNull();
});

test("marks a turn that failed", async () => {
  const { model, turn, readThread } = await setUpPi();
  model.script(fail(500));
  const { resume } = await turn("Go");
  expect((await readThread(resume.id)).entries).toMatchObject([
    { type: "prompt", own: true },
    { type: "stopped", status: "failed" },
  ]);
});

test("shows the live branch, and counts every branch", async () => {
  const { readThread } = await withFile(
    jsonLines([
      HEADER,
      asked("first-root", null),
      answered("forgotten", "first-root"),
      asked("q1", null),
      answered("a1", "q1"),
      asked("q2", "a1"),
      answered("a2", "q2"),
      asked("detour", "a1"),
      answered("dead-end", "detour", "aborted"),
      { usage: { output: 10 }, type: "branch_summary", id: "summary", parentId: "a2" },
      asked("q3", "summary"),
    ]),
  );
  const { entries, texts } = await readThread("t");
  expect(texts).toEqual(["q1", "a1", "q2", "a2", "q3"]);
  expect(ofType(entries, "stopped")).toEqual([]);
  expect(total(entries).output).toBe(14);
});

test("keeps what lies on either side of damage, and reads a torn line once it is whole", async () => {
  const last = jsonLines([answered("a2", "q2")]);
  const { path, readThread } = await withFile(
    `${jsonLines([HEADER, asked("q1", null)])}{"broken\n${jsonLines([
      { type: "from_the_future", id: "x", parentId: "lost" },
      asked("q2", "x"),
    ])}${last.slice(0, 30)}`,
  );

  const before = await readThread("t");
  appendFileSync(path, last.slice(30));
  const after = await readThread("t", before.cursor);

  expect(before.texts).toEqual(["q1", "q2"]);
  expect(ofType(before.entries, "damage")).toHaveLength(2);
  expect(after.entries).toMatchObject([{ text: "a2" }, { type: "usage" }]);
  expect((await readThread("t", after.cursor)).entries).toEqual([]);
});

test("describes no file that is not Pi's", async () => {
  const { transcripts } = await withFile('{"some":"log"}\n');
  expect(await transcripts.describe(await transcripts.find("t"))).toBeNull();
});

test("agrees with a plain count of public transcripts", async ({ skip }) => {
  skip(!existsSync(SAMPLES), "../shared/data is not here");
  const names = readdirSync(SAMPLES).filter((name) => name.startsWith("pi-"));
  expect(names).not.toEqual([]);
  for (const name of names) {
    const text = readFileSync(join(SAMPLES, name), "utf8");
    const messages = text
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line).message ?? []);
    const count = (role) => messages.filter((message) => message.role === role).length;
    const { entries } = await (await withFile(text)).readThread("t");

    expect(ofType(entries, "prompt")).toHaveLength(count("user"));
    expect(ofType(entries, "tool.result")).toHaveLength(count("toolResult"));
    expect(ofType(entries, "tool.call")).toHaveLength(count("toolResult"));
    for (const field of ["input", "cacheRead", "cacheWrite", "output"])
      expect(total(entries)[field]).toBe(messages.reduce((sum, { usage }) => sum + (usage?.[field] ?? 0), 0));
    const ids = ofType(entries, "usage").map(({ requestId }) => requestId);
    expect(new Set(ids).size).toBe(ids.length);
  }
});
