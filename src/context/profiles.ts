import type { FoldProfile } from "../core/options.ts";

/** What a fold keeps. Sizes are in tokens. */
export interface Profile {
  /** The latest steps stay whole while they fit in `tokens`, but no fewer than `least` or more than `most`. */
  tail: { tokens: number; least: number; most: number };
  /** The opening of each turn's answer. */
  gist: number;
  /** How many folded steps are listed, a line each. */
  trail: number;
  /** For about how many steps a 1,000-token part of a file is kept. */
  reach: number;
  /** The index of names. */
  names: number;
  /** A full fold is due once carrying what it would drop has cost this many times the fold itself. */
  patience: number;
}

export const PROFILES: Record<FoldProfile, Profile> = {
  careful: {
    tail: { tokens: 3000, least: 2, most: 12 },
    gist: 80,
    trail: 20,
    reach: 40,
    names: 4000,
    patience: 3,
  },
  balanced: {
    tail: { tokens: 300, least: 1, most: 4 },
    gist: 30,
    trail: 6,
    reach: 7,
    names: 2400,
    patience: 2.5,
  },
  lean: {
    tail: { tokens: 0, least: 1, most: 1 },
    gist: 20,
    trail: 4,
    reach: 1.5,
    names: 1500,
    patience: 1.5,
  },
};
