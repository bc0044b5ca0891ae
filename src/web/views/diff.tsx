import type { FileDiff, Muster } from "../../index.ts";
import { numberIn, type Query } from "../address.ts";
import { FileLabel } from "../parts/changes.tsx";
import { count } from "../parts/text.tsx";

const MOST_LINES = 5000;
const MOST_FILES = 50;

const OMITTED = {
  binary: "A binary file.",
  secret: "Its name suggests a secret, so its contents are never shown.",
  "too-large": "The file is too large to compare.",
  "not-kept": "No copy of this file is kept on this machine.",
};

const LINE_STYLES: Query = { "+": "added", "-": "deleted", "@": "hunk" };

/** The diff of one `path`, or without it those of a running turn so far. */
export async function diffView(muster: Muster, query: Query) {
  const { session = "", path } = query;
  const which = { turn: numberIn(query, "turn"), paths: path ? [path] : undefined, limit: MOST_FILES + 1 };
  const diffs = await muster.changes.diffs(session, which);
  return (
    <main>
      {diffs.slice(0, MOST_FILES).map((diff) => (
        <>
          {!path && (
            <header>
              <FileLabel file={diff} />
            </header>
          )}
          <Hunks diff={diff} />
        </>
      ))}
      {diffs.length === 0 && <p>No file has changed.</p>}
      {diffs.length > MOST_FILES && <p>More files have changed.</p>}
    </main>
  );
}

function Hunks({ diff: { text, omitted } }: { diff: FileDiff }) {
  if (!text) return <p>{omitted ? OMITTED[omitted] : "No line changed."}</p>;
  const lines = text.replace(/\n$/, "").split("\n");
  return (
    <>
      <pre class="diff">
        {lines.slice(0, MOST_LINES).map((line) => (
          <span class={LINE_STYLES[line.charAt(0)]}>{line}</span>
        ))}
      </pre>
      {lines.length > MOST_LINES && (
        <p>
          And {count(lines.length - MOST_LINES)} more lines, which <code>muster changes --patch</code> prints.
        </p>
      )}
    </>
  );
}
