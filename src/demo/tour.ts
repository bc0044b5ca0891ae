import { call, read, say, slowly, together } from "./scripted-model/index.ts";
import type { ModelRequest, Move } from "./scripted-model/types.ts";

export interface Stop {
  /** What the command shows, in one line. */
  title: string;
  /** What follows `muster`. */
  args: string[];
  /** What the model does while the command runs. */
  moves?: Move[];
  /** A file in the project that takes the output, as after `>` in a shell. */
  into?: string;
}

export const PROJECT = {
  "README.md": "# Shop\n\nPrices are in cents.\n",
  "cart.js": `export function total(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}
`,
};

const WORD_MS = 12;

const FIX = [
  read("cart.js"),
  together(
    slowly("It adds each price once, whatever the quantity.", WORD_MS),
    call("edit", { path: "cart.js", old_text: "item.price", new_text: "item.price * item.quantity" }),
  ),
  slowly("Fixed: total() now multiplies each price by its quantity.", WORD_MS),
];

/** Answers from the request alone, so it can be right only if Muster sent the earlier turn. */
function recount({ items }: ModelRequest): Move {
  const edit = items.find(({ role, name }) => role === "call" && name === "edit");
  const [, before, after] = /"old_text":"(.*?)","new_text":"(.*?)"/.exec(edit?.text ?? "") ?? [];
  return edit ? slowly(`I replaced "${before}" with "${after}".`, WORD_MS) : say("I see no earlier turn.");
}

const FACT = "Discounts are rounded down to a whole cent.";

const recall = ({ text }: ModelRequest): Move =>
  text.includes(FACT) ? slowly(`From your note: ${FACT}`, WORD_MS) : say("I was told nothing of that.");

export const TOUR: Stop[] = [
  {
    title: "Start a named session. The agent reads a file and edits it.",
    args: ["chat", "--session", "cart", "The cart total is too low. Fix it."],
    moves: FIX,
  },
  {
    title: "Continue it by name, in a new process. The history comes along.",
    args: ["chat", "--continue", "cart", "What did you change?"],
    moves: [recount],
  },
  { title: "Save a fact for this project.", args: ["memory", "add", FACT] },
  {
    title: "Another session recalls it when it matters.",
    args: ["chat", "--session", "sale", "How are discounts rounded?"],
    moves: [recall],
  },
  { title: "Every request is in the ledger.", args: ["tokens", "--by", "run"] },
  {
    title: "Muster saw what changed on disk, whatever the agent reported.",
    args: ["changes", "cart", "--turn", "1"],
  },
  {
    title: "Each turn has a receipt: the same bytes for the same edit, anywhere.",
    args: ["receipt", "cart", "--turn", "1"],
    into: "receipt.json",
  },
  { title: "Anyone can check it against a directory.", args: ["receipt", "verify", "receipt.json"] },
  { title: "Any turn can be undone.", args: ["undo", "cart", "--turn", "1", "--yes"] },
  { title: "Sessions stay until you delete them.", args: ["sessions"] },
];
