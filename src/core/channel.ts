/** Turns pushed values into an async stream for one reader. Values pushed before `close` are all delivered. */
export class Channel<Value> implements AsyncIterable<Value> {
  private waiting: Value[] = [];
  private closed = false;
  private wake: (() => void) | undefined;

  push(value: Value): void {
    if (this.closed) return;
    this.waiting.push(value);
    this.wake?.();
  }

  close(): void {
    this.closed = true;
    this.wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Value> {
    while (this.waiting.length > 0 || !this.closed) {
      if (this.waiting.length > 0) yield* this.waiting.splice(0);
      else
        await new Promise<void>((wake) => {
          this.wake = wake;
        });
    }
  }
}
