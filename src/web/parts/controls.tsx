import { link, numberIn, type Query } from "../address.ts";

export const PAGE_SIZE = 50;

/** What to read for the page of a list that `query` asks for. The one row more tells whether another follows. */
export const pageIn = (query: Query) => ({
  limit: PAGE_SIZE + 1,
  offset: ((numberIn(query, "page") ?? 1) - 1) * PAGE_SIZE,
});

export function Pager({ view, query, rows }: { view: string; query: Query; rows: unknown[] }) {
  const page = numberIn(query, "page") ?? 1;
  const more = rows.length > PAGE_SIZE;
  if (page === 1 && !more) return null;
  return (
    <nav class="pager" aria-label="Pages">
      {page > 1 && (
        <a href={link(view, { ...query, page: page - 1 })} data-key="[">
          Newer
        </a>
      )}
      <span>Page {page}</span>
      {more && (
        <a href={link(view, { ...query, page: page + 1 })} data-key="]">
          Older
        </a>
      )}
    </nav>
  );
}

/** A search within the view, which keeps the rest of its query and starts again from the first page. */
export function SearchBox({ label, query: { q, page, ...kept } }: { label: string; query: Query }) {
  return (
    <form class="search">
      {Object.entries(kept).map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
      <input
        type="search"
        name="q"
        value={q}
        placeholder={label}
        aria-label={label}
        autocomplete="off"
        data-key="/"
      />
    </form>
  );
}
