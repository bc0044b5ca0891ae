/** An element with `data-key` is pressed or focused by that key, and j and k move among those with `data-row`. */
export function onKey(event: KeyboardEvent): void {
  const { key, target } = event;
  if (event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"))) return;
  if (target instanceof HTMLInputElement) {
    if (key === "Escape") target.blur();
    return;
  }
  if (key === "j" || key === "k") {
    move(key === "j" ? 1 : -1);
    return;
  }
  const control = document.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
  if (!control || (event.altKey && /\d/.test(key))) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.focus();
  else control.click();
}

function move(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  const next = rows[current === -1 ? 0 : current + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: next.matches("article") ? "start" : "nearest" });
}
