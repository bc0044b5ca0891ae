import { ago } from "../../cli/output.ts";
import type { SearchHit } from "../../index.ts";

export const count = (number: number): string => number.toLocaleString("en");

const moments = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

export const Moment = ({ at }: { at: string }) => <time datetime={at}>{moments.format(new Date(at))}</time>;

export const Ago = ({ at }: { at: string }) => (
  <time datetime={at} title={moments.format(new Date(at))}>
    {ago(at)}
  </time>
);

export function Snippet({ hit: { snippet, highlights } }: { hit: SearchHit }) {
  const cuts = [0, ...highlights.flat()];
  const pieces = cuts.map((cut, index) => snippet.slice(cut, cuts[index + 1]));
  return <p>{pieces.map((piece, index) => (index % 2 === 1 ? <mark>{piece}</mark> : piece))}</p>;
}
