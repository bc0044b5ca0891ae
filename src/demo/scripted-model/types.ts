import type { IncomingHttpHeaders } from "node:http";

export type Api = "responses" | "anthropic" | "chat";

/** Token counts. `input` excludes cache reads and writes; `reasoning` is inside `output`. */
export interface Tokens {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  reasoning: number;
}

export interface Charge extends Tokens {
  /** The part of `cacheWrite` that is cached for an hour. */
  cacheWriteHour: number;
}

/** One block of a conversation, in the same shape for every API. A message with two texts is two items. */
export interface Item {
  role: "system" | "user" | "assistant" | "call" | "result" | "reasoning";
  /** For a call, its input as it was written. */
  text: string;
  /** The id that pairs a call with its result. */
  id?: string;
  /** The tool that a call names. */
  name?: string;
  /** Whether the client asked for everything up to here to be cached, and for how long. */
  cache?: "5m" | "1h";
}

export interface OfferedTool {
  name: string;
  namespace?: string;
  /** Takes free text, not JSON. */
  freeform?: boolean;
  definition: string;
  cache?: Item["cache"];
}

export interface Conversation {
  items: Item[];
  tools: OfferedTool[];
}

export interface ModelRequest extends Conversation {
  api: Api;
  model: string;
  url: string;
  headers: IncomingHttpHeaders;
  raw: string;
  body: unknown;
  /** The text of every item, a line apart. */
  text: string;
  /** The text of the last user item. */
  prompt: string;
  /** The text of every tool result. */
  results: string[];
  /** The id of the response, which no other response has. */
  id: string;
  /** What the client has been told that this request cost. */
  charge: Charge | null;
}

export interface Call {
  name: string;
  namespace?: string;
  input: Record<string, unknown> | string;
}

/** A text delta, or something to wait for before the next one. */
export type Part = string | PromiseLike<unknown> | (() => unknown);

export interface Refusal {
  status: number;
  message: string;
  /** The error's name at OpenAI, and at Anthropic. */
  code: string;
  type: string;
  headers?: Record<string, string>;
  details?: Record<string, unknown>;
}

export interface Answer {
  thought?: string;
  parts?: Part[];
  calls?: Call[];
  /** How the stream ends after its text, where it does not end well. */
  fault?: "cut" | "garbled";
  /** The model ran into its output limit. */
  truncated?: boolean;
  /** Counts to bill in place of the measured ones. */
  tokens?: Partial<Charge>;
  refusal?: Refusal;
}

/** What the model does with one request. */
export type Move = Answer | ((request: ModelRequest) => Move | Promise<Move>);

/** An answer with everything that an API needs to write it out. */
export interface Completion {
  id: string;
  model: string;
  thought: string | undefined;
  text: string;
  calls: (Call & { id: string })[];
  truncated: boolean;
  charge: Charge;
}

export type Frame = Record<string, unknown> | "[DONE]";

/** How one API is read and written. A stream is `opening`, a `delta` for each part, then `closing`. */
export interface Dialect {
  /** Caches only what the client marks, charges for doing so, and reports input as the stream opens. */
  explicitCache: boolean;
  read(body: unknown): Conversation;
  opening(completion: Completion): Frame[];
  delta(completion: Completion, text: string): Frame;
  closing(completion: Completion): Frame[];
  whole(completion: Completion): object;
  error(refusal: Refusal): object;
}
