import type { ServerResponse } from "node:http";
import { meterInput, tokensIn } from "./meter.ts";
import { argumentsOf } from "./openai.ts";
import type { Answer, Completion, Dialect, Frame, ModelRequest } from "./types.ts";

export function sendJson(response: ServerResponse, status: number, body: object, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function encode(frame: Frame): string {
  if (frame === "[DONE]") return `data: ${frame}\n\n`;
  return `${frame.type ? `event: ${frame.type}\n` : ""}data: ${JSON.stringify(frame)}\n\n`;
}

export interface Exchange {
  request: ModelRequest;
  response: ServerResponse;
  dialect: Dialect;
  stream: boolean;
}

function complete({ request, dialect }: Exchange, answer: Answer, cached: Set<string>): Completion {
  const { id, model } = request;
  const { thought, parts = [], calls = [], truncated = false } = answer;
  const text = parts.filter((part) => typeof part === "string").join("");
  const output = 1 + tokensIn(text + calls.map(argumentsOf).join("")) + tokensIn(thought ?? "");
  // Anthropic bills thinking as output, and does not count it apart.
  const reasoning = request.api === "anthropic" ? 0 : tokensIn(thought ?? "");
  const charge = {
    ...meterInput(request, cached, dialect.explicitCache),
    output,
    reasoning,
    ...answer.tokens,
  };
  const numbered = calls.map((call, index) => ({ ...call, id: `call_${id}_${index}` }));
  return { id, model, thought, text, calls: numbered, truncated, charge };
}

/** Writes an answer out. A request is billed for what its client was told, so that exact counts can match. */
export async function respond(exchange: Exchange, answer: Answer, cached: Set<string>): Promise<void> {
  const { request, response, dialect, stream } = exchange;
  const { refusal, parts = [], fault } = answer;
  if (refusal) return sendJson(response, refusal.status, dialect.error(refusal), refusal.headers);

  const completion = complete(exchange, answer, cached);
  const send = (frames: Frame[]) => stream && response.write(frames.map(encode).join(""));
  response.writeHead(200, {
    "content-type": stream ? "text/event-stream" : "application/json",
    "request-id": `req_${request.id}`,
  });
  send(dialect.opening(completion));
  if (stream && dialect.explicitCache) request.charge = { ...completion.charge, output: 1 };

  for (const part of parts) {
    if (typeof part === "string") send([dialect.delta(completion, part)]);
    else await (typeof part === "function" ? part() : part);
  }
  if (response.destroyed) return;
  // Some clients drop what they have not yet read when the connection goes, the opening counts with it.
  if (fault === "cut") response.write("\n", () => setTimeout(() => response.destroy(), 200));
  else if (fault === "garbled") response.end('event: message_delta\ndata: {"type":"mess\n\n');
  else {
    request.charge = completion.charge;
    send(dialect.closing(completion));
    response.end(stream ? undefined : JSON.stringify(dialect.whole(completion)));
  }
}
