// Makes docs/images/chat.png: the real chat in tmux, over real turns of Codex with a scripted model.
import { join } from "node:path";
import { costing, run, say, together } from "../src/demo/scripted-model/index.ts";
import { openChat } from "../test/chat/terminal.ts";
import { PROJECT } from "../test/support/paths.ts";
import { World } from "../test/support/scratch-world.ts";
import { launchBrowser } from "../test/web/browser.ts";

const FILES = {
  "src/delay.js": "export function delay(attempt) {\n  return 100;\n}\n",
  "docs/uploads.md": "# Uploads\n",
};

/** Each style's code, the code that ends it, and how it looks. */
const STYLES: [on: number, off: number, css: string][] = [
  [1, 22, "font-weight:bold"],
  [2, 22, "opacity:.6"],
  [31, 39, "color:#f47067"],
  [32, 39, "color:#6bc46d"],
  [33, 39, "color:#daaa3f"],
  [36, 39, "color:#56d4dd"],
];

function toHtml(capture: string) {
  let active: typeof STYLES = [];
  return capture
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(new RegExp(`${"\x1b"}\\[([\\d;]*)m`, "g"), (_, codes) => {
      for (const code of codes.split(";").map(Number))
        active = [
          ...active.filter(([, off]) => code !== 0 && off !== code),
          ...STYLES.filter(([on]) => on === code),
        ];
      return `</span><span style="${active.map(([, , css]) => css).join(";")}">`;
    });
}

const world = await World.create({ files: FILES });
const browser = await launchBrowser();
try {
  const billed = (move, input: number, cacheRead = 0) =>
    together(move, costing({ input, cacheRead, output: 240 }));
  world.model.script(
    billed(say("Every client retries after exactly 100 ms, so they all come back at once."), 21_000),
    billed(run("sed -i 's/100/Math.random() * 100 * 2 ** attempt/' src/delay.js"), 900, 21_000),
    billed(
      say("The limit now **doubles** with each attempt, and `delay` picks a random share of it."),
      600,
      21_900,
    ),
  );
  await world.muster(["chat", "--session", "uploads", "Why do uploads fail under load?"]);
  await world.muster(["memory", "add", "A retry delay must use jitter."]);
  world.write("docs/uploads.md", "# Uploads\n\nThey are retried.\n");
  const chat = await openChat(world, "muster -c uploads");
  await chat.turn("Fix the retry delay, with jitter.", "receipt");

  const capture = chat
    .tmux("capture-pane", "-p", "-e", "-S", "-")
    .replace(world.repo, "~/uploader")
    .trimEnd();
  const page = await browser.newPage({ deviceScaleFactor: 1.5 });
  const frame = "width:80ch;padding:20px;font:15px/1.3 monospace;background:#1c2128;color:#d5dde5";
  await page.setContent(`<pre style="${frame}"><span>${toHtml(capture)}</span></pre>`);
  await page.locator("pre").screenshot({ path: join(PROJECT, "docs/images/chat.png") });
} finally {
  await browser.close();
  await world.close();
}
