import type { FoldProfile } from "./types.ts";

/** What a fold keeps. Sizes are in tokens. */
export interface Profile {
  /** The latest steps stay whole while they fit in `tokens`, but no fewer than `least` or more than `most`. */
  tail: { tokens: number; least: number; most: number };
  /** The opening of each turn's answer. */
  gist: number;
  /** The index of names. */
  names: number;
  /** A fold is due once carrying what it would drop has cost this many times the fold itself. */
  patience: number;
}

export const PROFILES: Record<FoldProfile, Profile> = {
  careful: { tail: { tokens: 8000, least: 3, most: 20 }, gist: 120, names: 3000, patience: 3 },
  balanced: { tail: { tokens: 4000, least: 2, most: 4 }, gist: 60, names: 2000, patience: 3 },
  lean: { tail: { tokens: 1000, least: 1, most: 1 }, gist: 30, names: 1000, patience: 1 },
};
