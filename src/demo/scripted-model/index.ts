export * from "./moves.ts";
export * from "./refusals.ts";
export { ScriptedModel } from "./server.ts";
