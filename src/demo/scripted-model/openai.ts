import * as z from "zod/mini";
import type { Call, Charge, Item, Refusal } from "./types.ts";

export const content = z.nullish(z.union([z.string(), z.array(z.object({ text: z.optional(z.string()) }))]));

export const textsOf = (value: z.infer<typeof content>): string[] =>
  typeof value === "string" ? [value] : (value ?? []).flatMap((part) => part.text ?? []);

export const roleOf = (role: string | undefined): Item["role"] =>
  role === "user" || role === "assistant" ? role : "system";

export const argumentsOf = ({ input }: Call): string =>
  typeof input === "string" ? input : JSON.stringify(input);

export const promptOf = (charge: Charge): number => charge.input + charge.cacheRead + charge.cacheWrite;

export const error = ({ code, message, details }: Refusal) => ({
  error: { type: code, code, message, ...details },
});
