import { messageOf } from "../../core/errors.ts";
import type { Connection, ConnectOptions, Runtime, RuntimeHost } from "../contract.ts";
import { failed } from "../endings.ts";

/** Muster's own agent loop. It has no thread: every request carries the folded record. */
export const nativeRuntime = (host: RuntimeHost): Runtime => ({
  name: "native",
  can: { deltas: true, approvals: true, realRoles: true, thread: false },
  connect: (options) => connect(host, options),
  check: async () => (await import("./check.ts")).checkNative(host),
});

function connect(host: RuntimeHost, options: ConnectOptions): Connection {
  const loading = import("./agent.ts").then(({ Agent }) => new Agent(host, options));
  const loaded = loading.catch(() => null);
  return {
    async *run(request) {
      try {
        yield* (await loading).run(request);
      } catch (error) {
        yield failed({ kind: "other", message: messageOf(error) });
      }
    },
    close: async () => (await loaded)?.close(),
  };
}
