import { caveatsOf, pathText } from "../../cli/changes-printer.ts";
import { plural } from "../../core/format.ts";
import type { ChangedFile, Changes, FileChange, LineCounts, Recorded } from "../../index.ts";
import { link } from "../address.ts";
import { count } from "./text.tsx";

/** A change this small is shown at once. */
const FEW = { files: 3, lines: 40 };

const Lines = ({ lines }: { lines: LineCounts }) => (
  <span class="lines">
    <span class="added">+{count(lines.added)}</span> <span class="deleted">−{count(lines.removed)}</span>
  </span>
);

export const FileLabel = ({ file }: { file: FileChange & Partial<ChangedFile> }) => (
  <>
    <abbr class={file.change} title={file.change}>
      {file.change.charAt(0).toUpperCase()}
    </abbr>
    <code>{pathText(file.path)}</code>
    {file.ignored && <span class="tag">ignored by git</span>}
    {file.lines && <Lines lines={file.lines} />}
  </>
);

export function ChangeCard({ session, changes }: { session: string; changes: Recorded<Changes> }) {
  const { seq, turn, files, lines, receipt } = changes;
  const caveats = caveatsOf(changes);
  if (changes.count === 0 && caveats.length === 0) return null;
  const open = changes.count <= FEW.files && lines.added + lines.removed <= FEW.lines;
  return (
    <section id={`event-${seq}`} class="card changes">
      <header>
        <span>{plural(changes.count, "file")} changed</span>
        <Lines lines={lines} />
        <a class="receipt" href={link("receipt", { session, turn })} title={receipt}>
          receipt {receipt.slice("sha256:".length).slice(0, 12)}
        </a>
      </header>
      {caveats.map((caveat) => (
        <p class="warn">{caveat}</p>
      ))}
      {files.map((file) => (
        <details open={open} data-source={link("diff", { session, turn, path: file.path })}>
          <summary>
            <FileLabel file={file} />
          </summary>
        </details>
      ))}
      {changes.count > files.length && (
        <p>
          And {count(changes.count - files.length)} more, which <code>muster changes</code> lists.
        </p>
      )}
    </section>
  );
}

/** `seq` changes with each step, and so has an open list read again. */
export const ChangesSoFar = ({ session, turn, seq }: { session: string; turn: number; seq?: number }) => (
  <details id={`so-far-${turn}`} class="card changes" data-source={link("diff", { session, turn, seq })}>
    <summary>Changes so far</summary>
  </details>
);
