import type { Approver } from "../../core/events.ts";
import type { Connection, Runtime } from "../../runtimes/contract.ts";
import type { Runtimes } from "../../runtimes/registry.ts";
import type { Services } from "../../store/services.ts";
import { modelsOf, type Session } from "../find.ts";
import type { Thread } from "../threads.ts";
import { INSTRUCTIONS, toolsFor } from "./tools.ts";

interface Warm {
  connection: Connection;
  /** Everything that it was started with. A turn that needs anything else starts another. */
  setup: string;
  threadId: string | undefined;
}

/** Keeps a chat's runtime running between turns. */
export class Connections {
  private warm: Warm | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly services: Services,
    readonly runtimes: Runtimes,
    private readonly approve: Approver | null,
  ) {}

  /** A connection to `thread`, or to a new thread if there is none. */
  async to(runtime: Runtime, session: Session, thread: Thread | undefined): Promise<Connection> {
    const { cwd, access } = session;
    const model = modelsOf(session)[runtime.name] ?? null;
    const setup = JSON.stringify([runtime.name, cwd, access, model]);
    if (this.warm?.setup === setup && this.warm.threadId === thread?.native_id) return this.warm.connection;
    await this.close();
    const connection = runtime.connect({
      cwd,
      access,
      model,
      resume: thread ? { id: thread.native_id, checkpoint: thread.checkpoint } : null,
      instructions: INSTRUCTIONS,
      tools: toolsFor(this.services, session, runtime.name),
      hidden: this.runtimes.hiddenPaths(this.services.loginFiles()),
      approve: this.approve,
    });
    this.warm = { connection, setup, threadId: thread?.native_id };
    return connection;
  }

  /** Notes the thread that a new connection has started. */
  started(threadId: string): void {
    if (this.warm) this.warm.threadId = threadId;
  }

  async close(): Promise<void> {
    if (this.warm) this.closing = this.warm.connection.close();
    this.warm = undefined;
    await this.closing;
  }
}
