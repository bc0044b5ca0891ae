import type { ZodMiniType } from "zod/mini";
import english from "zod/v4/locales/en.js";
import { MusterError } from "./errors.ts";

/** Checks outside data. A mismatch is an `invalid` error that names `source` and the field at fault. */
export function validate<Valid>(schema: ZodMiniType<Valid>, data: unknown, source: string): Valid {
  const result = schema.safeParse(data, { error: english().localeError });
  if (result.success) return result.data;
  const causes = result.error.issues.slice(0, 3).map((issue) => {
    const field = (...keys: string[]) => [...issue.path, ...keys].join(".");
    if (issue.code === "unrecognized_keys")
      return issue.keys.map((key) => `unknown key "${field(key)}"`).join("; ");
    return issue.path.length > 0 ? `${field()}: ${issue.message}` : issue.message;
  });
  throw new MusterError("invalid", `${source}: ${causes.join("; ")}`);
}
