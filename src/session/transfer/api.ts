import type { Services } from "../../store/services.ts";
import type { Transfer } from "./types.ts";

export const transferApi = (services: Services): Transfer => ({
  async *export(name, { markdown } = {}) {
    if (markdown) yield* (await import("./markdown.ts")).markdownOf(services, name);
    else yield* (await import("./export.ts")).exportSession(services, name);
  },
  import: async (file, options) => (await import("./import.ts")).importSession(services, file, options),
});
