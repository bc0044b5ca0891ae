import type { Runtimes } from "../runtimes/registry.ts";
import type { Services } from "../store/services.ts";
import { briefingFor } from "./briefing.ts";
import { listSessions } from "./list.ts";
import { deleteSession, forkSession, renameSession } from "./manage.ts";
import { sessionEvents, showSession } from "./show.ts";
import { transferApi } from "./transfer/api.ts";
import type { Sessions } from "./types.ts";

export const sessionsApi = (services: Services, runtimes: () => Promise<Runtimes>): Sessions => ({
  ...transferApi(services),
  list: (filter) => listSessions(services, filter),
  show: (name, range) => showSession(services, name, range, runtimes),
  briefing: (name) => briefingFor(services, name),
  events: (name, range) => sessionEvents(services, name, range),
  rename: (from, to) => renameSession(services, from, to),
  fork: (from, to, options) => forkSession(services, from, to, options),
  delete: (name, options) => deleteSession(services, name, options),
});
