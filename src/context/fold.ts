import { type Block, sizeOf } from "./blocks.ts";
import { Draft, type Layer } from "./layer.ts";
import type { Profile } from "./profiles.ts";
import { type Fitted, fit } from "./window.ts";

/**
 * Folds everything before the tail into one layer, so that the two fit in `room`. With `cutBefore`,
 * an earlier fold has already given up the words that came before `all`.
 */
export function foldAll(
  all: Block[],
  profile: Profile,
  room: number,
  cutBefore = false,
): Fitted & { layers: Layer[] } {
  const fitted = fit(all, profile.tail, room);
  const { blocks, cut, wordsFrom } = fitted;
  if (cut === 0 && wordsFrom === 0 && !cutBefore) return { ...fitted, layers: [] };
  const span = {
    from: wordsFrom > 0 || cutBefore ? 1 : Math.max(1, all[0]?.first ?? 1),
    to: Math.max(blocks[cut - 1]?.last ?? 0, wordsFrom - 1, 1),
    room: room - sizeOf(blocks.slice(cut)),
  };
  return { ...fitted, layers: [new Draft(blocks.slice(0, cut), 0, span, profile).write([])] };
}
