import type { FoldProfile } from "../core/options.ts";
import type { ModelFacts } from "../core/prices.ts";

export type FoldOptions = { profile: FoldProfile } & ModelFacts;

/** The tool that brings folded steps back. */
export const FETCH_TOOL = "fetch_steps";

/** A history of fewer tokens than this is sent whole. */
export const WHOLE_BELOW = 8000;

/** A fold looks this many events back. Of older ones it needs only prompts, notes, answers and turn ends. */
export const HORIZON = 800;
