import {
  type Component,
  fuzzyFilter,
  Input,
  matchesKey,
  type SelectItem,
  SelectList,
} from "@earendil-works/pi-tui";
import { wrapped } from "./text.ts";
import { accent, bold, dim, LIST_THEME, warning } from "./theme.ts";

const VISIBLE_CHOICES = 10;

/** Takes the editor's place until it calls `answer`. Esc is not its concern: the view dismisses it. */
export type Dialog<Answer> = (answer: (value: Answer) => void) => Component;

/** Only `y` consents, so that an Enter meant for something else cannot. */
export const question =
  (text: string): Dialog<boolean> =>
  (answer) => ({
    render: (width) => [
      "",
      ...wrapped(warning("? "), `${bold(text)}  ${accent("y")} yes · ${accent("n")} no`, width),
      "",
    ],
    handleInput(key) {
      if (matchesKey(key, "y") || matchesKey(key, "shift+y")) answer(true);
      if (matchesKey(key, "n") || matchesKey(key, "shift+n")) answer(false);
    },
    invalidate() {},
  });

/** A list that typing narrows down. It answers with the value of a choice. */
export const picker =
  (title: string, choices: SelectItem[]): Dialog<string> =>
  (answer) => {
    const search = new Input({ prompt: accent("› "), placeholder: "Type to search", placeholderStyle: dim });
    const listOf = (items: SelectItem[]) =>
      new SelectList(items, VISIBLE_CHOICES, LIST_THEME, {
        minPrimaryColumnWidth: 10,
        maxPrimaryColumnWidth: 36,
      });
    let list = listOf(choices);
    search.focused = true;
    search.onSubmit = () => {
      const chosen = list.getSelectedItem();
      if (chosen) answer(chosen.value);
    };
    return {
      render: (width) => [
        "",
        `  ${bold(title)}  ${dim("↑↓ move · Enter choose · Esc cancel")}`,
        ...search.render(width),
        ...list.render(width),
        "",
      ],
      handleInput(key) {
        if ((["up", "down", "pageUp", "pageDown"] as const).some((name) => matchesKey(key, name)))
          return list.handleInput(key);
        const before = search.getValue();
        search.handleInput(key);
        if (search.getValue() === before) return;
        list = listOf(
          fuzzyFilter(choices, search.getValue(), (item) => `${item.label} ${item.description ?? ""}`),
        );
      },
      invalidate() {},
    };
  };
