// Makes docs/images/web.png: the real page, over real turns of Codex with a scripted model.
import { join } from "node:path";
import { costing, run, say, together } from "../src/demo/scripted-model/index.ts";
import { PROJECT } from "../test/support/paths.ts";
import { World } from "../test/support/scratch-world.ts";
import { launchBrowser, serve } from "../test/web/browser.ts";

const SESSION = "uploads";
const FILES = {
  "src/retry.js": `export async function retry(send, attempts = 3) {
  for (let attempt = 1; ; attempt++) {
    const response = await send();
    if (response.ok || attempt === attempts) return response;
    await sleep(100);
  }
}
`,
};

const EARLIER = [
  ["Why do uploads fail under load?", "cat src/retry.js", "They retry at a fixed interval."],
  ["Where is retry used?", "git grep -n retry", "Only by the upload client."],
  ["Has it always been like that?", "git log --oneline", "Yes, since the first commit."],
  ["Is anything uncommitted?", "git status --short", "No, the tree is clean."],
  ["Are there tests for it?", "git ls-files", "None yet."],
  ["How many attempts does it make?", "git grep -n attempts", "Three, by default."],
  [
    "So what goes wrong?",
    "git grep -n sleep src",
    "Every client waits exactly `100` ms, so after a 503 they **all come back at once** and overload it again.",
  ],
];

const world = await World.create({ files: FILES, settings: { identity: { user: "ada" } } });
const browser = await launchBrowser();
try {
  let context = 9000;
  const billed = (move) => {
    const cacheRead = context;
    context += 4300;
    return together(move, costing({ input: context - cacheRead, cacheRead, output: 240 }));
  };
  const turn = (prompt: string, ...moves) => {
    world.model.script(...moves.map(billed));
    return world.muster(["chat", "--session", SESSION, "--runtime", "codex", prompt]);
  };
  for (const [prompt, command, reply] of EARLIER) await turn(prompt, run(command), say(reply));
  await world.muster(["memory", "add", "A retry delay must use jitter, and stay under ten seconds."]);
  await turn(
    "Fix the retry delay, with jitter.",
    run(
      "sed -i 's/await sleep(100);/const most = Math.min(10_000, 100 * 2 ** attempt);\\n    await sleep(Math.random() * most);/' src/retry.js",
    ),
    run("git diff --stat"),
    say(
      "The delay now doubles with each attempt, up to ten seconds, and each client waits a random share of it.",
    ),
  );

  const page = await browser.newPage({ viewport: { width: 1200, height: 720 }, deviceScaleFactor: 1.5 });
  await page.goto(`${(await serve(world)).url}session?session=${SESSION}`);
  await page.locator(".diff").waitFor();
  await page.keyboard.press("End");
  await page.screenshot({ path: join(PROJECT, "docs/images/web.png") });
} finally {
  await browser.close();
  await world.close();
}
