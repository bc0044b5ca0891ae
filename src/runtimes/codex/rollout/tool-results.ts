import type { ToolResult } from "../../../core/events.ts";
import { wasBlocked } from "../../access/blocked.ts";
import { type JsonObject, objectOf, parseObject, stringOf } from "../../json.ts";
import { textOf } from "./records.ts";

/** The lines that Codex puts before a tool's own output. */
const HEADER =
  /^(?:Command: [\s\S]*?\nChunk ID|Chunk ID|Exit code|Wall time|Script \w+)\b[\s\S]*?\nOutput:(?:\n|$)/;
const TIME_BEFORE_ABORT = /^Wall time: .*\n(?=aborted)/;
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)$/m;
const STILL_RUNNING = /^(?:Process|Script) running with .*/m;
/** What Codex answers in place of running a call. */
const REFUSED =
  /^(?:Script error:\n)?(?:patch rejected|approval policy is|user (?:rejected|cancelled) MCP|MCP tool call requires approval|\w+ failed.*(?:Rejected|SandboxDenied)|.{0,20}rejected by user)/;
const NOT_RUN = /^(?:\w+ failed|failed to parse|unsupported (?:custom tool )?call|apply_patch verif|aborted)/;
/** How a failure reads that is particular to Codex's sandbox, such as one at a hidden path. */
const BLOCKED = /permission denied|^Failed to write file|\bbwrap: /im;
/** A script that succeeds prints the results of its commands as JSON. */
const FAILED_INSIDE = /"exit_code":[1-9]/;

export const lacksSandbox = ({ denied, output }: ToolResult): boolean =>
  denied === true && /(?:^|"output":")bwrap: /.test(output);

/** Whether a command goes on after this, its answer. */
export const leavesCommand = ({ output }: ToolResult): boolean =>
  /^aborted|\[(?:Process|Script) running with .*\]$/.test(output);

interface Outcome {
  text: string;
  exitCode: number;
  failed: boolean;
  refused: boolean;
}

/** The answer that the model got to a call. */
export function modelOutcome(output: unknown): Outcome {
  const whole = textOf(output).replace(TIME_BEFORE_ABORT, "");
  const wrapped = whole.startsWith('{"output":') ? parseObject(whole) : null;
  if (wrapped) {
    const exitCode = Number(objectOf(wrapped.metadata).exit_code ?? 0);
    return { text: textOf(wrapped.output), exitCode, failed: false, refused: false };
  }
  const header = HEADER.exec(whole)?.[0] ?? "";
  const isScript = header.startsWith("Script");
  const body = isScript ? whole.slice(header.length).trimStart() : whole.slice(header.length);
  const ran = header !== "" && !header.startsWith("Script failed");
  const running = STILL_RUNNING.exec(header)?.[0];
  return {
    text: running ? `${body}\n[${running}]` : body,
    exitCode: Number(EXIT_CODE.exec(header)?.[1] ?? 0),
    failed: isScript ? !ran || FAILED_INSIDE.test(body) : !ran && NOT_RUN.test(body),
    refused: !EXIT_CODE.test(header) && REFUSED.test(body),
  };
}

/** The end of a call that a script made. */
export function scriptedOutcome(item: JsonObject): Outcome {
  const refused = item.status === "declined";
  const printed = `${stringOf(item.stdout) ?? ""}${stringOf(item.stderr) ?? ""}`;
  const answered = textOf(objectOf(item.result).content ?? objectOf(item.error).message);
  return {
    text: stringOf(item.aggregated_output) ?? (printed || answered || (refused ? "Not approved." : "")),
    exitCode: Number(item.exit_code ?? 0),
    failed: item.status === "failed",
    refused,
  };
}

export function resultOf(id: string, outcome: Outcome, sandboxed: boolean): ToolResult {
  const { text, exitCode, failed, refused } = outcome;
  const isError = failed || refused || exitCode !== 0;
  const denied = refused || (sandboxed && (wasBlocked(text, isError) || (isError && BLOCKED.test(text))));
  const output = exitCode === 0 ? text : `${text.trimEnd()}\n[Exit code ${exitCode}]`.trimStart();
  return { type: "tool.result", id, output, isError, ...(denied && { denied }) };
}
