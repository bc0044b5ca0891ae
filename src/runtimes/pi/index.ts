import type { Runtime, RuntimeHost } from "../contract.ts";
import { PiConnection } from "./connection.ts";
import { checkPi } from "./program.ts";
import { piTranscripts } from "./transcripts.ts";

export const piRuntime = (host: RuntimeHost): Runtime => ({
  name: "pi",
  can: { deltas: true, approvals: true, realRoles: true, thread: true },
  connect: (options) => new PiConnection(host, options),
  check: () => checkPi(host),
  transcripts: piTranscripts(host),
});
