import type { Runtimes } from "../../runtimes/registry.ts";
import type { Services } from "../../store/services.ts";
import type { Threads } from "./types.ts";

export const threadsApi = (services: Services, runtimes: () => Promise<Runtimes>): Threads => ({
  list: async (filter) => (await import("./list.ts")).listThreads(services, await runtimes(), filter),
  adopt: async (ids, options) =>
    (await import("./adopt.ts")).adoptThreads(services, await runtimes(), ids, options),
});
