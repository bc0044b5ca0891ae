import { say } from "../../src/demo/scripted-model/index.ts";
import { openChat } from "../../test/chat/terminal.ts";
import { gate } from "../../test/support/until.ts";
import { bareThread } from "../bare.ts";
import type { Bench } from "../bench.ts";
import { sourceFiles } from "../words.ts";

const TURNS = 1000;

export default async function chat(bench: Bench) {
  const { scale, seed } = bench.options;
  const world = await bench.world({ files: sourceFiles(1000 * scale, seed) });
  const terminal = await openChat(world);
  // In control mode tmux reports each write to the screen as it comes, and takes keys without a new process.
  const client = world.spawn("tmux", ["-S", `${world.root}/tmux`, "-C", "attach"], { stdin: null });
  await client.printed(/%session-changed/);
  const send = (line: string) => client.child.stdin.write(`send-keys '${line}' Enter\n`);
  const drawn = (pattern: RegExp) =>
    new Promise<void>((resolve) => {
      client.stdout = "";
      const check = () => {
        if (!pattern.test(client.stdout)) return;
        client.child.stdout.off("data", check);
        resolve();
      };
      client.child.stdout.on("data", check);
    });
  // A turn has ended once, with or after its reply, a frame draws the editor and no spinner.
  const idle = () => drawn(/Done\.(?:.*\?2026h)?(?:(?!Working).)*Ask anything/s);

  const turn = () => {
    const ended = idle();
    send("Go on with the release");
    return ended;
  };
  async function delta() {
    const [middle, end] = [gate(), gate()];
    world.model.script(say("Begin ", middle.opened, "Middle ", end.opened, "Done."));
    send("Stream");
    await drawn(/Begin/);
    const start = performance.now();
    middle.open();
    await drawn(/Middle/);
    const ms = performance.now() - start;
    end.open();
    await idle();
    return ms;
  }
  const reportDelta = async (measure: string) =>
    bench.report({ measure, value: (await bench.medians({ delta })).delta, unit: "ms", must: 30, goal: 16 });

  const times = await bench.medians({ turn, bare: await bareThread.codex(world) });
  bench.ratio("A later turn in the chat, over bare codex", times.turn, times.bare, { must: 0.6, goal: 0.4 });
  await reportDelta("A delta from the model, through Codex, to the screen");

  // These turns run on the native loop, so that Codex's own thread does not grow with them.
  await terminal.enter("/runtime native", "runs on native");
  for (let count = 0; count < TURNS; count++) {
    await turn();
    world.model.requests.length = 0;
  }
  await terminal.enter("/runtime codex", "runs on codex");
  await reportDelta("The same after 1,000 turns");
}
