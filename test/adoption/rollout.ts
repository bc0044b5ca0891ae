import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { World } from "../support/scratch-world.ts";

const START = Date.UTC(2026, 2, 2, 9);

const threadId = (number: number) =>
  `019cad00-${number.toString(16).padStart(4, "0")}-7000-8000-00000000c0de`;

/** Writes the lines of a Codex rollout, a second apart. */
export class Rollout {
  readonly id: string;
  #time: number;
  #turns = 0;
  #total = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };

  constructor(
    readonly number: number,
    startsAfterSeconds = 0,
  ) {
    this.id = threadId(number);
    this.#time = START + startsAfterSeconds * 1000;
  }

  line(type: string, payload: object) {
    this.#time += 1000;
    return `${JSON.stringify({ timestamp: new Date(this.#time).toISOString(), type, payload })}\n`;
  }

  header(cwd: string, more: object = {}) {
    return this.line("session_meta", { id: this.id, cwd, ...more });
  }

  prompt(message: string) {
    return (
      this.line("turn_context", { turn_id: `${this.id}-${++this.#turns}`, model: "gpt-5.5" }) +
      this.line("event_msg", { type: "user_message", message })
    );
  }

  command(cmd: string, output: string) {
    const call_id = `call_${this.#time}`;
    const call = { type: "function_call", name: "exec_command", arguments: JSON.stringify({ cmd }), call_id };
    return (
      this.line("response_item", call) +
      this.line("response_item", { type: "function_call_output", call_id, output })
    );
  }

  /** One request, as a rise in the running total. */
  request(input = 1000, output = 10) {
    this.#total.input_tokens += input;
    this.#total.output_tokens += output;
    const last_token_usage = { input_tokens: input, output_tokens: output };
    return this.line("event_msg", {
      type: "token_count",
      info: { total_token_usage: this.#total, last_token_usage },
    });
  }

  reply(message: string, input?: number) {
    return this.line("event_msg", { type: "agent_message", message }) + this.request(input);
  }

  exchange(prompt: string, reply: string, input?: number) {
    return this.prompt(prompt) + this.reply(reply, input);
  }

  pathIn(world: World) {
    return join(world.home, `.codex/sessions/2026/03/02/rollout-2026-03-02T09-00-00-${this.id}.jsonl`);
  }

  /** Starts the file, and returns its path. */
  write(world: World, ...parts: string[]) {
    return world.write(this.pathIn(world), parts.join(""));
  }

  append(world: World, ...parts: string[]) {
    appendFileSync(this.pathIn(world), parts.join(""));
  }
}
