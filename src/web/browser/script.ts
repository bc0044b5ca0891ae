import { follow } from "./follow.ts";
import { onKey } from "./keys.ts";
import { fill } from "./load.ts";

const session = document.getElementById("session");
if (session) follow(session);

// A toggle does not bubble.
document.addEventListener(
  "toggle",
  ({ target }) => target instanceof HTMLDetailsElement && fill(target),
  true,
);
document.addEventListener("keydown", onKey);

await Promise.all([...document.querySelectorAll("details")].map(fill));
const start = document.querySelector<HTMLElement>("[data-start]");
if (start && scrollY === 0) {
  start.focus({ preventScroll: true });
  if (start.previousElementSibling) start.scrollIntoView();
}
