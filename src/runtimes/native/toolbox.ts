import type { LanguageModelV4FunctionTool } from "@ai-sdk/provider";
import { Channel } from "../../core/channel.ts";
import { MusterError, messageOf } from "../../core/errors.ts";
import type { Notice } from "../../core/events.ts";
import { OWN_TOOL_PREFIX, type Tool } from "../../core/tools.ts";
import { askUntil } from "../access/guard.ts";
import { accessPolicy, type Policy } from "../access/policy.ts";
import { Shell } from "../access/shell.ts";
import type { ConnectOptions, RuntimeHost } from "../contract.ts";
import type { JsonObject } from "../json.ts";
import { bash } from "./tools/bash.ts";
import { edit } from "./tools/edit.ts";
import { read } from "./tools/read.ts";
import { search } from "./tools/search.ts";
import type { NativeTool, Outcome } from "./tools/tool.ts";
import { write } from "./tools/write.ts";

interface Call {
  name: string;
  /** `null` when the model wrote something other than a JSON object. */
  input: JsonObject | null;
}

const fromMuster = (tool: Tool): NativeTool => ({
  name: OWN_TOOL_PREFIX + tool.name,
  description: tool.description,
  inputSchema: tool.inputSchema,
  async run(input) {
    const { text, isError } = await tool.call(input);
    return { output: text, isError };
  },
});

/** One session's tools, which run one at a time. Whatever goes wrong in one is a result for the model. */
export class Toolbox {
  readonly policy: Policy;
  readonly definitions: LanguageModelV4FunctionTool[];
  private readonly tools: NativeTool[];
  private readonly shell: Shell;
  private current = { notices: new Channel<Notice>(), signal: AbortSignal.abort() };
  private running: Promise<Outcome> | undefined;

  constructor(host: RuntimeHost, { approve, ...options }: ConnectOptions) {
    this.policy = accessPolicy(host, {
      ...options,
      approve: approve && ((step) => askUntil(this.current.signal, approve, step)),
    });
    this.shell = new Shell(this.policy, (text) => this.current.notices.push({ type: "notice", text }));
    this.tools = [read, search, edit, write, bash, ...options.tools.map(fromMuster)];
    this.definitions = this.tools.map(({ run: _, ...tool }) => ({ type: "function", ...tool }));
  }

  async *run(call: Call, signal: AbortSignal): AsyncGenerator<Notice, Outcome> {
    const notices = new Channel<Notice>();
    this.current = { notices, signal };
    this.running = this.attempt(call, signal)
      .catch((error: unknown): Outcome => {
        const denied = error instanceof MusterError && error.code === "refused";
        return { output: messageOf(error), isError: true, ...(denied && { denied }) };
      })
      .finally(() => notices.close());
    yield* notices;
    return this.running;
  }

  async idle(): Promise<void> {
    await this.running;
  }

  private async attempt({ name, input }: Call, signal: AbortSignal): Promise<Outcome> {
    const tool = this.tools.find((known) => known.name === name || known.name === OWN_TOOL_PREFIX + name);
    const names = this.tools.map((known) => known.name).join(", ");
    if (!tool) throw new MusterError("not-found", `There is no tool "${name}". The tools are ${names}.`);
    if (!input) throw new MusterError("invalid", "The input is not a JSON object. Was it cut short?");
    return tool.run(input, { policy: this.policy, shell: this.shell, signal });
  }
}
