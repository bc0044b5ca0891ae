import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf } from "../../core/errors.ts";
import { expandHome } from "../../core/home.ts";
import { OWN_TOOL_PREFIX } from "../../core/tools.ts";
import { askUntil, guardRead, guardWrite } from "../access/guard.ts";
import { accessPolicy, type Policy } from "../access/policy.ts";
import { Shell } from "../access/shell.ts";
import type { ConnectOptions, RuntimeHost } from "../contract.ts";
import { stringOf } from "../json.ts";
import { agentFolder } from "./folders.ts";
import type { Answer, Question, Setup } from "./protocol.ts";

/** The tools of Pi's own that touch one path, which Muster can check. Its search tools walk whole trees. */
export const GUARDED_TOOLS = ["read", "edit", "write"];

const BASH: Setup["tools"][number] = {
  name: "bash",
  description:
    "Execute a bash command in the working directory (ls, grep, find, etc.). It runs in a sandbox with no " +
    "network, and whatever it starts ends with it. Returns the start and the end of its output.",
  inputSchema: {
    type: "object",
    properties: {
      command: { type: "string" },
      timeout: { type: "number", exclusiveMinimum: 0, description: "Seconds to allow. Default 120" },
      escalate: { type: "boolean", description: "Ask the user to lift the limits on writes and the network" },
    },
    required: ["command"],
  },
};

/** Muster's end of the extension: runs Muster's tools and Pi's commands, and holds Pi to the access level. */
export class Bridge {
  readonly setup: Setup;
  /** The ids of refused calls. In Pi's events a refusal looks like any other error. */
  readonly denied = new Set<string>();
  private readonly policy: Policy;
  private readonly shell: Shell;
  private readonly answering = new Set<Promise<unknown>>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly host: RuntimeHost,
    private readonly options: ConnectOptions,
    notify: (notice: string) => void,
  ) {
    const { access, approve, hidden, instructions, tools } = options;
    const guarded = access !== "full";
    const offered = tools.map(({ name, description, inputSchema }) => ({
      name: OWN_TOOL_PREFIX + name,
      description,
      inputSchema,
    }));
    this.setup = { instructions, guarded, tools: guarded ? [BASH, ...offered] : offered };
    this.policy = accessPolicy(host, {
      ...options,
      hidden: [...hidden, join(agentFolder(host), "auth.json")],
      approve: approve && ((step) => askUntil(this.stopping.signal, approve, step)),
    });
    this.shell = new Shell(this.policy, notify);
  }

  /** Never rejects. */
  answer(question: Question): Promise<Answer> {
    const answer = (question.action === "run" ? this.run(question) : this.guard(question))
      .catch((error: unknown) => ({ text: messageOf(error), isError: true }))
      .finally(() => this.answering.delete(answer));
    this.answering.add(answer);
    return answer;
  }

  /** Ends every command and withdraws every open approval, for good. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.answering);
  }

  private async run({ callId, tool, input }: Question): Promise<Answer> {
    const own = this.options.tools.find(({ name }) => OWN_TOOL_PREFIX + name === tool);
    if (own) return own.call(input);
    const { output, isError, denied } = await this.shell.run({
      command: stringOf(input.command) ?? "",
      timeoutSeconds: typeof input.timeout === "number" ? input.timeout : undefined,
      escalate: input.escalate === true,
      signal: this.stopping.signal,
    });
    if (denied) this.denied.add(callId);
    return { text: output, isError };
  }

  private async guard({ callId, tool, input }: Question): Promise<Answer> {
    const spelled = stringOf(input.path) ?? "";
    const path = spelled.startsWith("file://") ? fileURLToPath(spelled) : expandHome(this.host.env, spelled);
    const verdict = await (tool === "read"
      ? guardRead(this.policy, path)
      : guardWrite(this.policy, path, tool));
    if (!verdict.allowed) {
      this.denied.add(callId);
      return { text: verdict.reason, isError: true };
    }
    // For a missing file Pi would try other spellings, which the guard has not seen.
    if (tool !== "write" && !existsSync(verdict.path))
      return { text: `No such file: ${path}`, isError: true };
    return { text: verdict.path, isError: false };
  }
}
