import { type Block, sizeOf } from "./blocks.ts";
import { Draft, type Layer } from "./layer.ts";
import type { Profile } from "./profiles.ts";
import { type Fitted, fit } from "./window.ts";

/**
 * Folds everything before the tail into one layer, so that the two fit in `room`. `givenUpBefore` is the
 * `wordsFrom` of an earlier fold of the same history.
 */
export function foldAll(
  all: Block[],
  profile: Profile,
  room: number,
  givenUpBefore = 0,
): Fitted & { layers: Layer[] } {
  const { blocks, cut, ...fitted } = fit(all, profile.tail, room);
  const wordsFrom = Math.max(fitted.wordsFrom, givenUpBefore);
  if (cut === 0 && wordsFrom === 0) return { blocks, cut, wordsFrom, layers: [] };
  const span = {
    from: wordsFrom > 0 ? 1 : Math.max(1, all[0]?.first ?? 1),
    to: Math.max(blocks[cut - 1]?.last ?? 0, wordsFrom - 1, 1),
    room: room - sizeOf(blocks.slice(cut)),
  };
  return { blocks, cut, wordsFrom, layers: [new Draft(blocks.slice(0, cut), 0, span, profile).write([])] };
}
