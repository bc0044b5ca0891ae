import { ago } from "../../cli/output.ts";
import type { SearchHit } from "../../index.ts";

const FENCED = /^```[^`\n]*\n(.*?)(?:^```$|(?!.))/ms;
const INLINE = /(^#{1,6} .+|`[^`\n]+`|\*\*[^*\n]+\*\*)/m;

export const count = (number: number): string => number.toLocaleString("en");

const moments = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

export const Moment = ({ at }: { at: string }) => <time datetime={at}>{moments.format(new Date(at))}</time>;

export const Ago = ({ at }: { at: string }) => (
  <time datetime={at} title={moments.format(new Date(at))}>
    {ago(at)}
  </time>
);

/** A reply with its code, headings and emphasis set apart. Links, images and markup stay as they were written. */
export const Prose = ({ text }: { text: string }) => (
  <>
    {text
      .split(FENCED)
      .map((part, index) =>
        index % 2 === 1 ? <pre>{part}</pre> : part.trim() && <p>{part.trim().split(INLINE).map(inline)}</p>,
      )}
  </>
);

function inline(part: string, index: number) {
  if (index % 2 === 0) return part;
  if (part.startsWith("#")) return <strong>{part.replace(/^#+ /, "")}</strong>;
  return part.startsWith("`") ? <code>{part.slice(1, -1)}</code> : <strong>{part.slice(2, -2)}</strong>;
}

export function Snippet({ hit: { snippet, highlights } }: { hit: SearchHit }) {
  const cuts = [0, ...highlights.flat()];
  const pieces = cuts.map((cut, index) => snippet.slice(cut, cuts[index + 1]));
  return <p>{pieces.map((piece, index) => (index % 2 === 1 ? <mark>{piece}</mark> : piece))}</p>;
}
