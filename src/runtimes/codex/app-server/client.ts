import { Channel } from "../../../core/channel.ts";
import { isOlder } from "../../checks.ts";
import { type Child, startChild } from "../../child.ts";
import { isObject, type JsonObject, objectOf, stringOf } from "../../json.ts";
import { SERVER } from "../../mcp/definition.ts";
import { withoutLauncher } from "../binary.ts";
import { earlyExit, Failed, refusal } from "../failures.ts";
import { type Install, MINIMUM, USE_EXEC } from "../install.ts";
import { asFlags, type Overrides } from "../overrides.ts";

/** A notification, or with `id` a request that waits for `answer`. */
export interface Incoming {
  id?: unknown;
  method: string;
  params: JsonObject;
}

/** Streams that Muster does not show. */
const UNWANTED = [
  "item/commandExecution/outputDelta",
  "item/reasoning/summaryTextDelta",
  "item/reasoning/textDelta",
  "turn/diff/updated",
];

/** One `codex app-server` process, spoken to in JSON-RPC. */
export class Client {
  private readonly incoming: AsyncIterator<Incoming>;
  /** Rejects with why the process ended. */
  private readonly exited: Promise<never>;
  private readonly child: Child;
  private readonly waiting = new Map<unknown, (response: JsonObject) => void>();
  private lastId = 0;
  private expectsExit = false;

  constructor(install: Install, cwd: string, overrides: Overrides) {
    const channel = new Channel<Incoming>();
    this.incoming = channel[Symbol.asyncIterator]();
    this.child = startChild(withoutLauncher(install), {
      args: ["app-server", ...asFlags(overrides)],
      cwd,
      env: install.env,
      onMessage: (message) => {
        const { id, method, params } = message;
        if (typeof method === "string") channel.push({ id, method, params: objectOf(params) });
        else this.waiting.get(id)?.(message);
      },
    });
    this.exited = this.child.exited.then(async (exit) => {
      channel.close();
      const neverAnswered = this.waiting.has(1) && !this.expectsExit;
      throw new Failed(neverAnswered ? await earlyExit(install, exit) : exit.failure);
    });
    this.exited.catch(() => {});
  }

  /** Codex takes its input in order, so further requests need not wait for this one. */
  async initialize(): Promise<void> {
    const answer = this.request("initialize", {
      clientInfo: SERVER,
      capabilities: { experimentalApi: true, optOutNotificationMethods: UNWANTED },
    });
    this.child.send({ method: "initialized" });
    const { userAgent } = await answer;
    const version = /\/(\d+\.\d+\.\d+)/.exec(String(userAgent))?.[1];
    if (version && isOlder(version, MINIMUM["app-server"])) {
      const message = `Codex ${version} is too old: its app-server must be ${MINIMUM["app-server"]} or later.`;
      throw new Failed({ kind: "unavailable", message, hint: USE_EXEC });
    }
  }

  async request(method: string, params: object): Promise<JsonObject> {
    const id = ++this.lastId;
    const response = new Promise<JsonObject>((resolve) => this.waiting.set(id, resolve));
    this.child.send({ id, method, params });
    const { result, error } = await Promise.race([response, this.exited]);
    this.waiting.delete(id);
    if (isObject(error)) throw new Failed(refusal(stringOf(error.message) ?? `Codex refused ${method}.`));
    return objectOf(result);
  }

  /** The next thing that Codex has said unasked. Rejects when the process has ended. */
  async next(): Promise<Incoming> {
    const next = await this.incoming.next();
    return next.done ? this.exited : next.value;
  }

  /** `null` says that Muster does not know the request. */
  answer({ id, method }: Incoming, result: object | null): void {
    this.child.send(result ? { id, result } : { id, error: { code: -32601, message: `No ${method} here.` } });
  }

  release(): void {
    this.child.release();
  }

  stop(): Promise<void> {
    this.expectsExit = true;
    return this.child.stop();
  }
}
