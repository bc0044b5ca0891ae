import { load } from "./load.ts";

const POLL_MS = 400;
const NEAR_END_PX = 80;

/** Keeps a transcript up to date. It asks for the session's pulse, and for the page only when that has changed. */
export async function follow(live: HTMLElement): Promise<void> {
  const { pulseSource, follow: source } = live.dataset;
  if (!pulseSource || !source) return;
  for (let served = document.importNode(live, true); ; ) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    try {
      const pulse = await fetch(pulseSource);
      warn(pulse.ok ? "" : "Session gone");
      if (!pulse.ok || (await pulse.text()) === served.dataset.pulse) continue;
      const fresh = (await load(source)).getElementById(live.id);
      if (!fresh) continue;
      const atEnd = scrollY + innerHeight > document.documentElement.scrollHeight - NEAR_END_PX;
      update(live, served, fresh);
      served = fresh;
      if (atEnd) scrollTo(0, document.documentElement.scrollHeight);
    } catch {
      warn("Not connected");
    }
  }
}

function warn(text: string): void {
  const status = document.getElementById("offline");
  if (status && status.textContent !== text) status.textContent = text;
}

const partsOf = (parent: Element) => new Map([...parent.children].map((part) => [part.id, part]));

/** Changes only what the server has changed, so that what is open, selected or focused stays so. */
function update(live: Element, served: Element, fresh: Element): void {
  const [liveParts, servedParts, freshParts] = [partsOf(live), partsOf(served), partsOf(fresh)];
  for (const [id, part] of liveParts) if (!freshParts.has(id)) part.remove();
  let previous: Element | undefined;
  for (const [id, part] of freshParts) {
    const [shown, before] = [liveParts.get(id), servedParts.get(id)];
    if (!shown || !before) {
      const added = document.importNode(part, true);
      if (previous) previous.after(added);
      else live.prepend(added);
      previous = added;
      continue;
    }
    previous = shown;
    if (part.hasAttribute("data-parts")) update(shown, before, part);
    else if (!part.isEqualNode(before)) previous = replace(shown, document.importNode(part, true));
  }
}

function replace(old: Element, next: Element): Element {
  const focused = old.contains(document.activeElement);
  if (old instanceof HTMLDetailsElement && next instanceof HTMLDetailsElement) {
    // The old contents stand in until the new ones have come.
    next.append(...old.querySelectorAll(":scope > div"));
    next.open = old.open;
  }
  old.replaceWith(next);
  if (focused) next.querySelector<HTMLElement>("summary, a")?.focus({ preventScroll: true });
  return next;
}
