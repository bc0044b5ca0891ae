export async function load(source: string): Promise<Document> {
  return new DOMParser().parseFromString(await (await fetch(source)).text(), "text/html");
}

/** Steps and diffs are most of a session, so each is fetched when it is opened. */
export async function fill(details: HTMLDetailsElement): Promise<void> {
  const { source } = details.dataset;
  if (!details.open || !source) return;
  delete details.dataset.source;
  const body = document.createElement("div");
  try {
    const main = (await load(source)).querySelector("main");
    body.className = main?.className ?? "";
    body.append(...(main?.childNodes ?? []));
  } catch {
    body.append("Muster is not answering.");
    details.dataset.source = source;
  }
  details.querySelector(":scope > div")?.remove();
  details.append(body);
}
