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

const lines = PROVIDERS.flatMap((provider) =>
  getBuiltinModels(provider)
    .filter(({ cost }) => cost.input > 0)
    .map(({ id, contextWindow, cost }) => {
      const tiers = (cost.tiers ?? []).toSorted((a, b) => a.inputTokensAbove - b.inputTokensAbove);
      const rest = tiers.flatMap((tier) => [tier.inputTokensAbove, ...rates(tier)]);
      return `  "${provider}/${id}": "${[contextWindow, ...rates(cost), ...rest].join(" ")}"`;
    }),
);
writeFileSync("src/ledger/price-table.json", `{\n${lines.join(",\n")}\n}\n`);
