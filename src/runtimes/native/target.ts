import { join } from "node:path";
import type { Failure } from "../../core/events.ts";
import type { ProviderSettings } from "../../core/settings.ts";
import type { RuntimeHost } from "../contract.ts";

/** A model, and how to reach it. */
export interface Target extends ProviderSettings {
  /** `provider/name`, as users write it and the ledger books it. */
  model: string;
  /** What the provider calls it. */
  name: string;
  apiKey: string | undefined;
  /** What to do about a missing or refused key. */
  signIn: string;
}

function providersOf({ env, settings }: RuntimeHost): Map<string, ProviderSettings> {
  const openai = env.OPENAI_BASE_URL || "https://api.openai.com/v1";
  const anthropic = env.ANTHROPIC_BASE_URL || "https://api.anthropic.com";
  return new Map([
    ["openai", { api: "responses", baseUrl: openai, apiKeyEnv: "OPENAI_API_KEY" }],
    ["anthropic", { api: "anthropic", baseUrl: anthropic, apiKeyEnv: "ANTHROPIC_API_KEY" }],
    ...Object.entries(settings.providers),
  ]);
}

/** Finds the provider and the key for `requested`, or for the model in the settings. */
export function findTarget(host: RuntimeHost, requested: string | null): Target | Failure {
  const config = join(host.home, "config.toml");
  const model = requested ?? host.settings.runtimes.native?.model;
  if (!model) {
    const hint = `Pass --model, such as openai/gpt-5.5, or set model under [runtimes.native] in ${config}.`;
    return { kind: "unavailable", message: "The native runtime has no model.", hint };
  }

  const providers = providersOf(host);
  const [, prefix = "", name = ""] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  const provider = providers.get(prefix);
  if (!provider) {
    const known = [...providers.keys()].join(", ");
    const hint = `Write it as PROVIDER/NAME. The providers are ${known}; add others in ${config}.`;
    return { kind: "unavailable", message: `The model "${model}" names no known provider.`, hint };
  }
  if (!/^https?:\/\//i.test(provider.baseUrl) || !URL.canParse(provider.baseUrl)) {
    const hint = `Set ${prefix.toUpperCase()}_BASE_URL to an http or https URL, or unset it.`;
    return { kind: "unavailable", message: `The address of ${prefix} is not a URL.`, hint };
  }

  const { apiKeyEnv } = provider;
  const apiKey = apiKeyEnv && host.env[apiKeyEnv]?.trim();
  const signIn = apiKeyEnv
    ? `Set ${apiKeyEnv} to a valid key.`
    : `Set api_key_env under [providers.${prefix}] in ${config}.`;
  if (apiKeyEnv && !apiKey) return { kind: "auth", message: `There is no key for ${prefix}.`, hint: signIn };
  return { ...provider, model, name, apiKey, signIn };
}
