import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text as readText } from "node:stream/consumers";
import * as z from "zod/mini";
import { anthropic } from "./anthropic.ts";
import { chat } from "./chat.ts";
import { billFor } from "./meter.ts";
import { answerTo, say } from "./moves.ts";
import { type Exchange, respond, sendJson } from "./respond.ts";
import { responses } from "./responses.ts";
import type { Api, Dialect, ModelRequest, Move, Tokens } from "./types.ts";

const ROUTES: { path: RegExp; api: Api; dialect: Dialect }[] = [
  { path: /\/responses(\?|$)/, api: "responses", dialect: responses },
  { path: /\/messages(\?|$)/, api: "anthropic", dialect: anthropic },
  { path: /\/chat\/completions(\?|$)/, api: "chat", dialect: chat },
];

const envelope = z.object({ model: z.string(), stream: z._default(z.boolean(), false) });

async function receive(incoming: IncomingMessage, response: ServerResponse): Promise<Exchange | null> {
  const { method, url = "", headers } = incoming;
  const route = ROUTES.find(({ path }) => path.test(url));
  if (method !== "POST" || !route) return null;
  const { api, dialect } = route;
  const raw = await readText(incoming);
  const body: unknown = JSON.parse(raw);
  const { model, stream } = envelope.parse(body);
  const { items, tools } = dialect.read(body);
  const request: ModelRequest = {
    ...{ api, model, url, headers, raw, body, items, tools },
    text: items.map((item) => item.text).join("\n"),
    prompt: items.findLast((item) => item.role === "user")?.text ?? "",
    results: items.filter((item) => item.role === "result").map((item) => item.text),
    id: `${api === "anthropic" ? "msg" : "resp"}_${randomBytes(12).toString("hex")}`,
    charge: null,
  };
  return { request, response, dialect, stream };
}

/** A model server on loopback that follows a script, keeps what it was sent, and keeps its own bill. */
export class ScriptedModel {
  readonly requests: ModelRequest[] = [];
  #moves: Move[] = [];
  #otherwise: Move = say("Done.");
  readonly #cached = new Set<string>();
  readonly #arrivals = new EventEmitter();
  readonly #server = createServer((incoming, response) => {
    this.#serve(incoming, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, { error: { message: `The scripted model failed: ${error}` } });
    });
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  /** The server's origin. Each API is under `/v1`. */
  get url(): string {
    const address = this.#server.address();
    return `http://127.0.0.1:${typeof address === "object" ? address?.port : ""}`;
  }

  get last(): ModelRequest | undefined {
    return this.requests.at(-1);
  }

  /** Sets the moves for the next requests, one each, in place of any that are left. */
  script(...moves: Move[]): void {
    this.#moves = moves;
  }

  /** Sets the move for every request after the script has run out. */
  otherwise(move: Move): void {
    this.#otherwise = move;
  }

  /** Waits for the request with this number, counting from 1. */
  async received(number: number): Promise<ModelRequest> {
    for (;;) {
      const request = this.requests[number - 1];
      if (request) return request;
      await once(this.#arrivals, "request");
    }
  }

  /** The total for `requests`, by default for all so far. */
  bill(requests = this.requests): Tokens {
    return billFor(requests);
  }

  expireCache(): void {
    this.#cached.clear();
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const exchange = await receive(incoming, response);
    if (!exchange) return sendJson(response, 404, { error: { message: "Not found." } });
    this.requests.push(exchange.request);
    this.#arrivals.emit("request");
    const answer = await answerTo(exchange.request, this.#moves.shift() ?? this.#otherwise);
    await respond(exchange, answer, this.#cached);
  }
}
