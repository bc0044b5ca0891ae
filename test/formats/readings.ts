/** Everything that a kept store is asked. Its answers are kept beside it, and must stay true. */
export const READINGS = [
  "sessions",
  "sessions show work --all",
  "sessions show retry --all",
  "tokens --by run",
  "tokens --by model",
  "memory list --session work",
  "memory search deploying --session work",
  "search greeting",
  "changes work --turn 1",
];

/** Leaves out what depends on the day of asking, or on the runtimes' own files. */
export const lasting = (json: string) =>
  JSON.parse(json, (key, value) => (["outlook", "threads", "briefing"].includes(key) ? undefined : value));
