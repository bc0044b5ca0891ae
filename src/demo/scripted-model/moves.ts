import { setTimeout as sleep } from "node:timers/promises";
import type { Answer, Call, Charge, ModelRequest, Move, Part } from "./types.ts";

export async function answerTo(request: ModelRequest, move: Move): Promise<Answer> {
  return typeof move === "function" ? answerTo(request, await move(request)) : move;
}

const never = () => new Promise<never>(() => {});

/** Replies with one delta for each string. The stream waits at a promise or a function between them. */
export const say = (...parts: Part[]): Answer => ({ parts });

/** Replies a word at a time. */
export const slowly = (text: string, pauseMs: number): Answer =>
  say(...text.split(/(?<= )/).flatMap((word) => [word, () => sleep(pauseMs)]));

/** Sealed reasoning, which a client must send back unchanged. */
export const think = (thought: string): Answer => ({ thought });

/** Bills these counts in place of the measured ones. */
export const costing = (tokens: Partial<Charge>): Answer => ({ tokens });

/** Sends `text`, then drops the connection. */
export const cut = (text = "Half a rep"): Answer => ({ parts: [text], fault: "cut" });

/** Sends `text`, then an event that is not JSON, and ends. */
export const garbled = (text = "Half a rep"): Answer => ({ parts: [text], fault: "garbled" });

/** Sends `text`, then nothing more. Without it, not even the headers. */
export const hang = (text?: string): Move => (text === undefined ? never : say(text, never));

/** Stops at the output limit. */
export const truncated = (text: string): Answer => ({ parts: [text], truncated: true });

/** Several moves in one response, such as a remark and two calls. */
export const together =
  (...moves: Move[]): Move =>
  async (request) => {
    const answers = await Promise.all(moves.map((move) => answerTo(request, move)));
    return Object.assign({}, ...answers, {
      parts: answers.flatMap(({ parts = [] }) => parts),
      calls: answers.flatMap(({ calls = [] }) => calls),
    });
  };

const OWN = "mcp__muster";

/** The tool called `name`, or Muster's tool of that name however the runtime offers it. */
const offered = ({ tools }: ModelRequest, name: string) =>
  tools.find((tool) => tool.name === name) ??
  tools.find((tool) => tool.name === `${OWN}__${name}` || tool.name === `muster_${name}`);

/** In Codex's code mode, tools are called from JavaScript through one tool. */
const codeMode = ({ tools }: ModelRequest) => tools.find((tool) => tool.name === "exec" && tool.freeform);

const CODEX_TOOLS = ["exec_command", "write_stdin", "apply_patch"];

/** Calls a tool. One that the request does not offer is called all the same, as a model might. */
export const call =
  (name: string, input: Call["input"] = {}): Move =>
  (request) => {
    const tool = offered(request, name);
    const exec = codeMode(request);
    if (tool || !exec) return { calls: [{ name: tool?.name ?? name, namespace: tool?.namespace, input }] };
    const member = CODEX_TOOLS.includes(name) ? name : `${OWN}__${name}`;
    const code = `text(await tools.${member}(${JSON.stringify(input)}))`;
    return { calls: [{ name: exec.name, namespace: exec.namespace, input: code }] };
  };

const isCodex = (request: ModelRequest) => offered(request, "exec_command") ?? codeMode(request);

/** Runs a command with whichever shell tool the request offers. `options` are further input to it. */
export const run =
  (command: string, options: Record<string, unknown> = {}): Move =>
  (request) =>
    isCodex(request)
      ? call("exec_command", { cmd: command, login: false, yield_time_ms: 30_000, ...options })
      : call(offered(request, "Bash") || offered(request, "Read") ? "Bash" : "bash", { command, ...options });

/** Reads a file with the runtime's file tool. Codex has none, and uses its shell. */
export const read =
  (path: string): Move =>
  (request) => {
    if (isCodex(request)) return run(`cat '${path.replaceAll("'", "'\\''")}'`);
    return offered(request, "Read") ? call("Read", { file_path: path }) : call("read", { path });
  };

/** Creates a file, whose content ends with a line break, with the runtime's file tool. */
export const write =
  (path: string, content: string): Move =>
  (request) => {
    if (offered(request, "Read")) return call("Write", { file_path: path, content });
    if (!isCodex(request)) return call("write", { path, content });
    const lines = content.replace(/.*\n/g, "+$&");
    return call("apply_patch", `*** Begin Patch\n*** Add File: ${path}\n${lines}*** End Patch\n`);
  };
