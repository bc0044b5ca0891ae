import ignore, { type Ignore } from "ignore";

export type Rules = Ignore;

/** Later patterns win. Case always counts, whatever the file system, so that receipts agree. */
export const rulesOf = (patterns: string[], outer?: Rules): Rules =>
  ignore({ ignorecase: false, allowRelativePaths: true })
    .add(outer ?? [])
    .add(patterns);

/** The patterns of the `.gitignore` in `folder`, rewritten to mean the same at the top of the tree. */
export function patternsOf(text: string, folder: string): string[] {
  const lines = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  if (!folder) return lines;
  const prefix = `/${folder.replace(/[\\*?[]/g, "\\$&")}`;
  return lines
    .filter((line) => line.trim() && !line.startsWith("#"))
    .map((line) => {
      const negation = line.startsWith("!") ? "!" : "";
      const pattern = line.slice(negation.length);
      const anchored = pattern.trimEnd().slice(0, -1).includes("/");
      return `${negation}${prefix}/${anchored ? "" : "**/"}${pattern.replace(/^\//, "")}`;
    });
}
