/** Runs inside Pi. It imports nothing of Pi's, so Pi loads it as it is, without starting its compiler. */
import type { Message } from "../../core/messages.ts";
import type { ExtensionApi, ExtensionContext } from "./extension-api.ts";
import type { Answer, Question, Setup, Turn } from "./protocol.ts";
import { DIALOG_TITLE, ORIGIN, SETUP_VARIABLE, TURN_COMMAND } from "./protocol.ts";

const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export default function muster(pi: ExtensionApi): void {
  // Pi does not tell an extension its version. This method came with the oldest that Muster supports.
  if (!("appendUsage" in pi)) throw new RangeError("This version of Pi is too old for Muster.");
  const { instructions, tools, guarded }: Setup = JSON.parse(process.env[SETUP_VARIABLE] ?? "");
  delete process.env[SETUP_VARIABLE];
  let unseen: Message[] = [];

  // Pi expands a prompt that starts with a slash, but not a message that an extension sends.
  pi.registerCommand(TURN_COMMAND, {
    async handler(argument) {
      const { prompt, history }: Turn = JSON.parse(argument);
      unseen = history;
      pi.sendUserMessage(prompt);
    },
  });

  // By now Pi has checked its sign-in, so the history enters the thread only if the prompt does.
  pi.on("before_agent_start", async ({ systemPromptOptions: system }, context) => {
    if (instructions) system.sections.muster = instructions;
    if (guarded) system.contextFiles = await readable(system.contextFiles, context);
    for (const message of toPiMessages(unseen.splice(0)))
      context.sessionManager.appendMessage({ ...message, timestamp: Date.now(), [ORIGIN]: "history" });
  });
  pi.on("message_end", ({ message }) =>
    message.role === "user" ? { message: { ...message, [ORIGIN]: "prompt" } } : undefined,
  );
  pi.on("cache_warming_decision", () => ({ action: "stop" }));

  for (const { name, description, inputSchema } of tools) {
    pi.registerTool({
      name,
      label: name,
      description,
      promptSnippet: description.split(". ")[0],
      parameters: inputSchema,
      // A command that ran beside a write could swap the guarded path for a link.
      executionMode: "sequential",
      async execute(callId, input, _signal, _onUpdate, context) {
        const { text, isError } = await ask(context, { action: "run", callId, tool: name, input });
        return { content: [{ type: "text", text }], details: {}, isError };
      },
    });
  }

  pi.on("tool_call", async ({ toolCallId: callId, toolName: tool, input }, context) => {
    if (!guarded || tools.some(({ name }) => name === tool)) return undefined;
    const question: Question = { action: "guard", callId, tool, input: { path: input.path } };
    const { text, isError } = await ask(context, question);
    if (isError) return { block: true, reason: text };
    input.path = text;
    return undefined;
  });
}

/** In RPC mode, a dialog is a request on Pi's output that waits for a response on its input. */
async function ask({ ui }: ExtensionContext, question: Question): Promise<Answer> {
  const answer = await ui.input(DIALOG_TITLE, JSON.stringify(question));
  return answer ? JSON.parse(answer) : { text: "Muster gave no answer.", isError: true };
}

/** An AGENTS.md can be a link to a hidden file. */
async function readable(files: { path: string }[], context: ExtensionContext): Promise<{ path: string }[]> {
  const answers = await Promise.all(
    files.map(({ path }) => ask(context, { action: "guard", callId: "", tool: "read", input: { path } })),
  );
  return files.filter((_, index) => answers[index]?.isError === false);
}

function toPiMessages(history: Message[]): object[] {
  const toolNames = new Map<string, string>();
  return history.map((message) => {
    const content = message.text ? [{ type: "text", text: message.text }] : [];
    if (message.role === "tool") {
      const { callId, isError } = message;
      return { role: "toolResult", toolCallId: callId, toolName: toolNames.get(callId), content, isError };
    }
    if (message.role !== "assistant") return { role: "user", content };
    const calls = message.toolCalls.map(({ id, name, input }) => {
      toolNames.set(id, name);
      return { type: "toolCall", id, name, arguments: input };
    });
    return {
      role: "assistant",
      content: [...content, ...calls],
      // Pi fits another provider's call ids to the rules of the current one.
      api: "muster",
      provider: "muster",
      model: "history",
      usage: { ...NO_TOKENS, totalTokens: 0, cost: { ...NO_TOKENS, total: 0 } },
      stopReason: calls.length > 0 ? "toolUse" : "stop",
    };
  });
}
