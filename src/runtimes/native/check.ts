import { checkSandbox } from "../access/sandbox.ts";
import type { Check, RuntimeHost } from "../contract.ts";
import { findTarget } from "./target.ts";

export const checkNative = async (host: RuntimeHost): Promise<Check[]> => [
  checkModel(host),
  await checkSandbox(host.env),
];

function checkModel(host: RuntimeHost): Check {
  const target = findTarget(host, null);
  if (!("kind" in target))
    return { name: "model", status: "ok", detail: `${target.model} at ${new URL(target.baseUrl).host}` };
  // With no default model, a turn can still run if `--model` names a provider that is set up.
  const usable =
    !host.settings.runtimes.native?.model &&
    ["openai", "anthropic", ...Object.keys(host.settings.providers)].some(
      (provider) => !("kind" in findTarget(host, `${provider}/any`)),
    );
  return { name: "model", status: usable ? "warning" : "fail", detail: target.message, remedy: target.hint };
}
