import { setImmediate } from "node:timers/promises";

const SLICE_MS = 4;

/**
 * Synchronous file calls are several times cheaper than their promises. Long runs of them are cut into
 * slices, so that the runtime's events and the screen keep moving.
 */
export class Pace {
  private until = performance.now() + SLICE_MS;

  constructor(private readonly signal?: AbortSignal) {}

  get due(): boolean {
    return performance.now() > this.until;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.signal?.throwIfAborted();
    this.until = performance.now() + SLICE_MS;
  }
}
