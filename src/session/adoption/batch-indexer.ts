import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { builtFile } from "../../core/built-file.ts";
import type { Db, Store } from "../../store/store.ts";
import { type Passage, withTerms } from "../../store/text/terms.ts";

/** For less text than this, a thread costs more to start than it would save. */
const MIN_CHARACTERS = 500_000;

/**
 * Indexes many sessions in one write, which takes half the time of one each. Meanwhile a second thread finds
 * their terms, while this one stores their events.
 */
export class BatchIndexer {
  private readonly waiting: { passages: Passage[]; sent: boolean }[] = [];
  private characters = 0;
  /** `null` where the host forbids threads. */
  private thread: ReturnType<typeof startThread> | undefined;

  constructor(private readonly store: Store) {}

  add(passages: Passage[]): void {
    for (const { text } of passages) this.characters += text.length;
    if (this.thread === undefined && this.characters > MIN_CHARACTERS) this.thread = startThread();
    this.thread?.worker.postMessage(passages);
    this.waiting.push({ passages, sent: Boolean(this.thread) });
  }

  async write(tx: Db): Promise<void> {
    const documents: ReturnType<typeof withTerms>[] = [];
    for (const { passages, sent } of this.waiting.splice(0)) {
      // Should the thread die, its work is done here.
      const reply = sent ? await this.thread?.replies.next().catch(() => undefined) : undefined;
      documents.push(reply?.value?.[0] ?? withTerms(passages));
    }
    await this.store.text.add(tx, "event", documents.flat());
  }

  async close(): Promise<void> {
    await this.thread?.worker.terminate();
  }
}

function startThread() {
  try {
    const resourceLimits = { maxYoungGenerationSizeMb: 4 };
    const worker = new Worker(builtFile("terms-thread.js"), { execArgv: [], resourceLimits });
    return { worker, replies: on(worker, "message") };
  } catch {
    return null;
  }
}
