/** The part of Pi's extension interface that Muster uses. Pi is the user's install, not a dependency. */
export interface ExtensionApi {
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], context: ExtensionContext) => unknown,
  ): void;
  registerCommand(name: string, command: { handler(argument: string): Promise<void> }): void;
  registerTool(tool: ToolDefinition): void;
  sendUserMessage(text: string): void;
}

export interface ExtensionContext {
  ui: { input(title: string, placeholder: string): Promise<string | undefined> };
  sessionManager: { appendMessage(message: object): void };
}

interface Events {
  before_agent_start: {
    systemPromptOptions: { sections: Record<string, string>; contextFiles: { path: string }[] };
  };
  cache_warming_decision: unknown;
  message_end: { message: { role: string } };
  tool_call: { toolCallId: string; toolName: string; input: Record<string, unknown> };
}

interface ToolDefinition {
  name: string;
  label: string;
  description: string;
  promptSnippet: string | undefined;
  parameters: object;
  executionMode: "sequential";
  execute(
    callId: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
    onUpdate: unknown,
    context: ExtensionContext,
  ): Promise<object>;
}
