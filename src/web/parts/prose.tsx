const FENCED = /^ *```[^`\n]*\n(.*?)(?:^ *```$|(?!.))/ms;
/** A row of headings, a row of dashes, and the rows below them. */
const TABLE = /^(\|.*\|\n\|[-:| ]+\|$(?:\n\|.*\|$)*)/m;
const INLINE = /(^#{1,6} .+|`[^`\n]+`|\*\*[^*\n]+\*\*)/m;

/** A reply with its code, tables, headings and emphasis set apart. Links, images and markup stay as written. */
export const Prose = ({ text }: { text: string }) => (
  <>{text.split(FENCED).map((part, index) => (index % 2 === 1 ? <pre>{part}</pre> : blocks(part)))}</>
);

const blocks = (text: string) =>
  text
    .split(TABLE)
    .map((part, index) => (index % 2 === 1 ? <Table text={part} /> : part.trim() && <p>{inline(part)}</p>));

function Table({ text }: { text: string }) {
  const [headings = [], , ...rows] = text.split("\n").map(cellsOf);
  return (
    <table>
      <tr>
        {headings.map((cell) => (
          <th>{inline(cell)}</th>
        ))}
      </tr>
      {rows.map((row) => (
        <tr>
          {row.map((cell) => (
            <td>{inline(cell)}</td>
          ))}
        </tr>
      ))}
    </table>
  );
}

const cellsOf = (row: string) =>
  row
    .slice(1, -1)
    .split(/(?<!\\)\|/)
    .map((cell) => cell.replaceAll("\\|", "|"));

const inline = (text: string) =>
  text
    .trim()
    .split(INLINE)
    .map((part, index) => (index % 2 === 1 ? styled(part) : part));

function styled(part: string) {
  if (part.startsWith("#")) return <strong>{part.replace(/^#+ /, "")}</strong>;
  return part.startsWith("`") ? <code>{part.slice(1, -1)}</code> : <strong>{part.slice(2, -2)}</strong>;
}
