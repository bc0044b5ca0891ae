import type { Runtimes } from "../../runtimes/registry.ts";
import type { Services } from "../../store/services.ts";
import { placeOf } from "../checkout.ts";
import { DEFAULT_ACCESS } from "../create.ts";
import { modelsOf, type Session } from "../find.ts";
import type { ChatOptions, ChatSettings, ChatSetup } from "../types.ts";

/** The settings that are given, without the options that hold for one turn only. */
export function settingsIn({ runtime, model, access, context, fold, budgetUsd }: ChatSettings): ChatSettings {
  const settings = { runtime, model, access, context, fold, budgetUsd };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}

/** Later settings over earlier ones. A model belongs to the runtime that it was chosen for. */
export function mergedSettings(earlier: ChatSettings, later: ChatSettings): ChatSettings {
  const moves = later.runtime !== undefined && later.runtime !== earlier.runtime;
  return { ...earlier, ...(moves && { model: undefined }), ...settingsIn(later) };
}

export function setupOf(session: Session): ChatSetup {
  const { name, runtime, access, cwd } = session;
  return { name, runtime, model: modelsOf(session)[runtime] ?? null, access, cwd };
}

/** What a session that does not exist yet would start with. */
export function setupOfNew(
  services: Services,
  runtimes: Runtimes,
  options: ChatOptions & ChatSettings,
): ChatSetup {
  return {
    name: options.session ?? null,
    runtime: options.runtime ?? runtimes.defaultName(options.model),
    model: options.model ?? null,
    access: options.access ?? DEFAULT_ACCESS,
    cwd: placeOf(services.cwd, options.cwd).cwd,
  };
}
