import type { ModelFacts } from "../core/prices.ts";

/** How much a fold keeps, most first. */
export const FOLD_PROFILES = ["careful", "balanced", "lean"] as const;
export type FoldProfile = (typeof FOLD_PROFILES)[number];

export type FoldOptions = { profile: FoldProfile } & ModelFacts;

/** The tool that brings folded steps back. */
export const FETCH_TOOL = "fetch_steps";
