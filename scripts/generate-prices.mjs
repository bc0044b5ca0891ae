// Rewrites src/ledger/price-table.json from the model catalogue of @earendil-works/pi-ai (MIT).
import { writeFileSync } from "node:fs";
import { getBuiltinModels } from "@earendil-works/pi-ai/providers/all";

const PROVIDERS = `anthropic openai openai-codex azure amazon-bedrock google google-vertex cerebras deepseek
  groq minimax mistral moonshotai openrouter together xai zai`.split(/\s+/);

// The catalogue writes 0 where a provider has no separate rate for the cache.
const rates = ({ input, cacheRead, cacheWrite, output }) => [
  input,
  cacheRead || input,
  cacheWrite || input,
  output,
];

function entryOf({ contextWindow, cost }) {
  const tiers = (cost.tiers ?? []).toSorted((a, b) => a.inputTokensAbove - b.inputTokensAbove);
  const rest = tiers.flatMap((tier) => [tier.inputTokensAbove, ...rates(tier)]);
  return [contextWindow, ...rates(cost), ...rest].join(" ");
}

const pricedModels = (provider) => getBuiltinModels(provider).filter(({ cost }) => cost.input > 0);

const table = {};
for (const provider of PROVIDERS)
  for (const model of pricedModels(provider)) table[`${provider}/${model.id}`] = entryOf(model);

// Old transcripts name models that the catalogue has dropped under their makers. These gateways still list them,
// at the maker's price, though they may round a cache rate to the cent. An entry with tiers goes first.
const resold = ["openrouter", "vercel-ai-gateway"].flatMap(pricedModels);
for (const model of [...resold.filter(({ cost }) => cost.tiers), ...resold]) {
  if (/-(?:batch|fast)$/.test(model.id)) continue;
  if (!/^(?:anthropic\/claude|openai\/(?:gpt-\d|o\d))[\w.-]*$/.test(model.id)) continue;
  const isClaude = model.id.startsWith("anthropic/");
  // A gateway offers Claude's long window to everyone, where the maker's own default is 200k.
  const contextWindow = isClaude ? Math.min(model.contextWindow, 200_000) : model.contextWindow;
  table[isClaude ? model.id.replaceAll(".", "-") : model.id] ??= entryOf({ ...model, contextWindow });
}

writeFileSync("src/ledger/price-table.json", `${JSON.stringify(table, null, 2)}\n`);
