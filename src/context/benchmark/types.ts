import type { Message } from "../../core/messages.ts";

/** A recorded session. Each assistant message is one model call. `at` is in milliseconds. */
export type Transcript = (Message & { at: number })[];

/** Decides what to send. It is told of each message as it happens, so it never sees the future. */
export interface Policy {
  add(message: Transcript[number]): void;
  request(now: number): Message[];
}

/** docs/folding.md defines each score. */
export interface Scores {
  /** In tokens. */
  raw: number;
  billed: number;
  charged: number;
  /** As fractions. */
  names: number;
  anchors: number;
  extraCalls: number;
}

export type PolicyName = "replay" | "keep-5" | "careful" | "balanced" | "lean" | "between-turns";

export interface Benchmark {
  calls: number;
  policies: Record<PolicyName, Scores>;
}

export interface BenchmarkOptions {
  /** A folder of transcripts to score, in place of the five published scenarios. */
  transcripts?: string;
  /** Scores the caller's own sessions instead. */
  sessions?: boolean;
  /** `false` prices every token alike, and tells the policies so. */
  cache?: boolean;
}
