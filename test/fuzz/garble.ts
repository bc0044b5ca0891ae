// Stands between a real agent and Muster, and puts edited copies of each event before it.
import { createInterface } from "node:readline";
import fc from "fast-check";
import { edit, edited } from "./hostile.ts";

/** An edited copy of one of these would be taken for the real one, and rightly end the turn or stall it. */
const STEERS =
  /^{"id"|"type":"(?:control_|response|extension_ui|result|agent_(?:end|settled))|turn\/(?:star|comple)ted|"init"/;

let seed = Number(process.env.GARBLE_SEED);
for await (const line of createInterface({ input: process.stdin })) {
  const edits = STEERS.test(line) ? [] : fc.sample(edit, { seed: seed++, numRuns: 12 });
  for (const each of edits) console.log(edited(JSON.parse(line), each));
  console.log(line);
}
