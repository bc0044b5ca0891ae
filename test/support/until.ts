import { setTimeout as sleep } from "node:timers/promises";

/** Waits for `probe` to give something truthy, and returns that. */
export async function until<T>(probe: () => T | Promise<T>, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${probe}`);
    await sleep(10);
  }
}

/** A promise that the test settles, for holding a reply back: `say("a", gate.opened, "b")`. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
