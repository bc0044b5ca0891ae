import { join } from "node:path";
import { builtFile } from "../../core/built-file.ts";
import { Channel } from "../../core/channel.ts";
import { type Child, startChild } from "../child.ts";
import type { ConnectOptions, RuntimeHost } from "../contract.ts";
import { WIND_DOWN_MS } from "../endings.ts";
import type { JsonObject } from "../json.ts";
import { Bridge, GUARDED_TOOLS } from "./bridge.ts";
import { ownFolder, piSettings } from "./folders.ts";
import { isolation, piProgram } from "./program.ts";
import { DIALOG_TITLE, SETUP_VARIABLE } from "./protocol.ts";
import type { ThreadFile } from "./thread-file.ts";

/** The thread's model or the user's default is spelled out, or Pi would pass over it for any that it has a key for. */
function modelChoice(host: RuntimeHost, { model }: ConnectOptions, thread: ThreadFile): string[] {
  if (model) return ["--model", model];
  const { defaultProvider, defaultModel } = piSettings(host);
  const { provider, id } = thread.model ?? { provider: defaultProvider, id: defaultModel };
  return typeof provider === "string" && typeof id === "string"
    ? ["--provider", provider, "--model", id]
    : [];
}

/** Pi in RPC mode, on one thread, with Muster's extension loaded. */
export class PiProcess {
  /** Pi's events and responses, and the bridge's notices among them. Closes when Pi has gone. */
  readonly messages = new Channel<JsonObject>();
  readonly bridge: Bridge;
  readonly child: Child;
  isAlive = true;
  /** Whether Pi got as far as answering a command. */
  hasAnswered = false;

  constructor(
    host: RuntimeHost,
    options: ConnectOptions,
    readonly thread: ThreadFile,
  ) {
    this.bridge = new Bridge(host, options, (text) => this.messages.push({ type: "muster_notice", text }));
    const { setup } = this.bridge;
    const extension = builtFile("pi-extension.js");
    const args = [
      "--mode",
      "rpc",
      ...isolation(host),
      "-e",
      extension,
      "--no-themes",
      "--session",
      thread.path,
    ];
    args.push(...modelChoice(host, options, thread));
    if (setup.guarded)
      args.push("--tools", [...GUARDED_TOOLS, ...setup.tools.map(({ name }) => name)].join());

    // Pi caches compiled code in the temp directory, where a sandboxed command could replace it.
    const caches = { NODE_COMPILE_CACHE: join(ownFolder(host), "compiled"), JITI_FS_CACHE: "false" };

    this.child = startChild(piProgram(host), {
      args,
      cwd: options.cwd,
      env: { ...host.env, ...(setup.guarded && caches), [SETUP_VARIABLE]: JSON.stringify(setup) },
      onMessage: (message) => {
        this.hasAnswered ||= message.type === "response";
        this.messages.push(message);
      },
    });
    void this.child.exited.then(() => {
      this.isAlive = false;
      this.messages.close();
    });
  }

  /** Answers a dialog of Muster's extension, and dismisses any other. */
  async answer({ id, title, placeholder }: JsonObject): Promise<void> {
    const answer = title === DIALOG_TITLE && (await this.bridge.answer(JSON.parse(String(placeholder))));
    const response = answer ? { value: JSON.stringify(answer) } : { cancelled: true };
    this.child.send({ type: "extension_ui_response", id, ...response });
  }

  abort(): void {
    this.child.send({ type: "abort" });
    void this.bridge.stop();
    setTimeout(() => this.stop("SIGTERM"), WIND_DOWN_MS).unref();
  }

  /** Never with SIGINT, on which Pi leaves its command running. */
  async stop(signal?: "SIGTERM"): Promise<void> {
    await Promise.all([this.bridge.stop(), this.child.stop(signal)]);
  }
}
