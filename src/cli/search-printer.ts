import type { SearchHit } from "../index.ts";
import { ago, notice, plain, stdout } from "./output.ts";

export type Hit = Omit<SearchHit, "kind"> & { kind: string };

export function printHits(hits: Hit[]): void {
  if (hits.length === 0) notice("Nothing found.");
  for (const [index, hit] of hits.entries()) {
    const place = stdout.style("dim", `turn ${hit.turn}, ${hit.kind}, ${ago(hit.at)}`);
    if (index > 0) stdout.line();
    stdout.line(`${stdout.style("bold", plain(hit.session))}  ${place}`);
    stdout.line(`  ${highlighted(hit)}`);
    stdout.line(`  ${stdout.style("dim", plain(hit.resume))}`);
  }
}

function highlighted({ snippet, highlights }: Hit): string {
  const cuts = [0, ...highlights.flat()];
  const pieces = cuts.map((cut, index) => plain(snippet.slice(cut, cuts[index + 1])));
  return pieces
    .map((piece, index) => (index % 2 === 1 ? stdout.style(["bold", "yellow"], piece) : piece))
    .join("");
}
