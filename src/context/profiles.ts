import type { FoldProfile } from "../core/options.ts";

/** What a fold keeps. Sizes are in tokens. */
export interface Profile {
  /** The latest steps stay whole while they fit in `tokens`, but no fewer than `least` or more than `most`. */
  tail: { tokens: number; least: number; most: number };
  /** The tail's tokens where no cached run of whole steps comes on top: a new thread, or no cache at all. */
  longTail: number;
  /** The opening of each turn's answer. */
  gist: number;
  /** How many folded steps are listed, a line each. */
  trail: number;
  /** Scales how many steps a part of a file is kept for. */
  reach: number;
  /** The index of names. */
  names: number;
  /** A full fold is due once carrying what it would drop has cost this many times the fold itself. */
  patience: number;
}

export const PROFILES: Record<FoldProfile, Profile> = {
  careful: {
    tail: { tokens: 3000, least: 2, most: 12 },
    longTail: 6000,
    gist: 80,
    trail: 20,
    reach: 20,
    names: 4000,
    patience: 3,
  },
  balanced: {
    tail: { tokens: 300, least: 1, most: 4 },
    longTail: 2000,
    gist: 30,
    trail: 6,
    reach: 3,
    names: 2800,
    patience: 1.8,
  },
  lean: {
    tail: { tokens: 0, least: 1, most: 1 },
    longTail: 0,
    gist: 20,
    trail: 4,
    reach: 1,
    names: 1500,
    patience: 1.5,
  },
};

export const withLongTail = (profile: Profile): Profile => ({
  ...profile,
  tail: { ...profile.tail, tokens: profile.longTail },
});
