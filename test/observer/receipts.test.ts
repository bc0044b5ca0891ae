import { readdirSync } from "node:fs";
import { join } from "node:path";
import canonicalize from "canonicalize";
import { expect, test } from "vitest";
import { verifyReceipt } from "../../src/index.ts";
import { receiptOf } from "../../src/observer/receipt.ts";
import { AGENT_BIN, PROGRAM } from "../support/paths.ts";
import { createWorld, run, say } from "../support/world.ts";
import { observed, sha256 } from "./observed.ts";

const files = { "a.txt": "one\n", "old.txt": "old\n" };
const EDIT = "echo two >> a.txt; mv old.txt Z.txt; echo x > 'é 1'; chmod +x 'é 1'; ln -s a.txt link";

const side = (text, type = "file") => `{"sha256":"${sha256(text)}","size":${text.length},"type":"${type}"}`;
const RECEIPT = `{"complete":true,"entries":[${[
  `{"after":${side("old\n")},"before":null,"path":"Z.txt"}`,
  `{"after":${side("one\ntwo\n")},"before":${side("one\n")},"path":"a.txt"}`,
  `{"after":${side("a.txt", "link")},"before":null,"path":"link"}`,
  `{"after":null,"before":${side("old\n")},"path":"old.txt"}`,
  `{"after":${side("x\n", "executable")},"before":null,"path":"%C3%A9%201"}`,
]}],"format":"muster-receipt/1","scope":{"include":[],"prune":[]}}`;

const NODE_24 = join(AGENT_BIN, "node");

test.each([
  ["codex", process.execPath, "022", "C", "UTC", "repo-2"],
  ["claude", NODE_24, "077", "tr_TR.UTF-8", "Asia/Kathmandu", "with space/深"],
  ["pi", process.execPath, "002", "sv_SE.UTF-8", "America/St_Johns", "a/b/c"],
  ["native", NODE_24, "027", "C.UTF-8", "Pacific/Kiritimati", "plain"],
])(
  "one edit has one receipt: %s, %s, umask %s, %s, %s, in %s",
  async (runtime, node, umask, LC_ALL, TZ, folder) => {
    const world = await createWorld();
    const cwd = folder === "plain" ? world.dir(folder) : world.repository(folder, files);
    for (const [name, text] of Object.entries(files)) world.write(join(cwd, name), text);
    // The pause leaves the sandbox's placeholders in view of the watcher.
    world.model.script(run(`${EDIT}; sleep 0.2`), say("Done."));
    const chat = [node, PROGRAM, "chat", "--session", "work", "--runtime", runtime, "--json", "go"];
    const turn = await world.spawn("sh", ["-c", `umask ${umask}; exec "$@"`, "sh", ...chat], {
      cwd,
      env: { LC_ALL, TZ },
    }).done;

    expect(turn.ended).toMatchObject({ status: "completed", receipt: `sha256:${sha256(RECEIPT)}` });
    expect((await world.muster(["receipt", "work"])).stdout).toBe(RECEIPT);
    const live = new Set(turn.events.filter(({ type }) => type === "file.changed").map(({ path }) => path));
    expect(live).toEqual(new Set(["Z.txt", "a.txt", "link", "old.txt", "é 1"]));
  },
);

test.each(["codex", "claude"])(
  "the placeholders that %s leaves when interrupted are no changes",
  async (runtime) => {
    const world = await createWorld({ files });
    world.model.script(run("echo x > started; sleep 60"));
    const turn = world.start(["chat", "--runtime", runtime, "--json", "go"]);
    await turn.event("file.changed");
    expect(readdirSync(world.repo).filter((name) => /^\.(?!git$)/.test(name))).not.toEqual([]);
    await turn.kill("SIGINT");
    expect((await turn.event("changes")).files).toMatchObject([{ path: "started" }]);
  },
);

test("a receipt is canonical JSON", () => {
  expect(canonicalize(JSON.parse(RECEIPT))).toBe(RECEIPT);
});

test("a receipt that was reformatted still verifies, under its own digest", async () => {
  const tree = observed({ setUp: "echo one > a; echo 1 > key.pem" });
  const changes = await tree.turn("echo two > a; echo 2 > key.pem");
  const text = JSON.stringify(JSON.parse(receiptOf(changes)), null, 2).replaceAll("\n", "\r\n");
  expect(await verifyReceipt(text, tree.root)).toEqual({
    state: "after",
    receipt: changes.receipt,
    complete: true,
    files: [
      { path: "a", state: "after" },
      { path: "key.pem", state: "either" },
    ],
  });
});

test("verifying follows no link", async () => {
  const tree = observed();
  const receipt = receiptOf(await tree.turn("mkdir d; echo x > d/x"));
  tree.sh("mv d ../far; ln -s ../far d");
  expect((await verifyReceipt(receipt, tree.root)).state).toBe("before");
});

test.each([
  "",
  "[]",
  RECEIPT.slice(0, 200),
  RECEIPT.replace("receipt/1", "receipt/2"),
  ...["../x", "/x", "a/%2E%2E/%2E%2E/x", "a%00", ""].map((path) => RECEIPT.replace("Z.txt", path)),
])("what is no receipt is refused: case %#", async (text) => {
  await expect(verifyReceipt(text, ".")).rejects.toMatchObject({ code: "invalid" });
});
