import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { Stage } from "../../demo/stage.ts";
import { type Stop, TOUR } from "../../demo/tour.ts";
import { MusterError } from "../../index.ts";
import { wantsJson } from "../invocation.ts";
import { stdout } from "../output.ts";

const OPENING = `The commands below really run, in a throwaway home and repository.
Only the model is scripted, and its prices are made up.`;

const CLOSING = `  muster runtime doctor                     see which agents are ready
  muster chat -s work "Explain this repo"   start a session of your own`;

export function define(command: Command): void {
  command
    .description("Run real commands against a scripted model, in a throwaway home and repository.")
    .action(async () => {
      const interrupt = new AbortController();
      // With a handler, the demo lives long enough to clear up.
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => interrupt.abort());
      const program = fileURLToPath(new URL("muster.cjs", import.meta.url));
      await Stage.with(program, (stage) => (wantsJson(command) ? report : present)(stage, interrupt.signal));
    });
}

async function present(stage: Stage, signal: AbortSignal): Promise<void> {
  stdout.line(`${stdout.style("bold", "Muster demo")}\n${stdout.style("dim", OPENING)}`);
  for (const [index, stop] of TOUR.entries()) {
    stdout.line(`\n${stdout.style("bold", `${index + 1}. ${stop.title}`)}`);
    stdout.line(stdout.style("cyan", `$ ${commandLine(stop)}`));
    await perform(stage, stop, false, signal);
  }
  stdout.line(`\n${stdout.style("bold", "Nothing was kept. Next:")}\n${CLOSING}`);
}

async function report(stage: Stage, signal: AbortSignal): Promise<void> {
  const steps = [];
  for (const stop of TOUR) {
    const output = await perform(stage, stop, true, signal);
    steps.push({ title: stop.title, command: commandLine(stop), output });
  }
  stdout.json({ model: "scripted", steps });
}

async function perform(stage: Stage, stop: Stop, capture: boolean, signal: AbortSignal): Promise<string> {
  const { code, stdout } = await stage.run(stop, { capture });
  if (signal.aborted) throw new MusterError("interrupted", "The demo was interrupted.");
  if (code !== 0) throw new MusterError("failed", `The demo stopped: ${commandLine(stop)} failed.`);
  return stdout;
}

const commandLine = ({ args, into }: Stop): string =>
  [
    "muster",
    ...args.map((arg) => (/^[\w./:-]+$/.test(arg) ? arg : `"${arg}"`)),
    ...(into ? [">", into] : []),
  ].join(" ");
