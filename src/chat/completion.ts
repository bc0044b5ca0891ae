import {
  type AutocompleteItem,
  type AutocompleteSuggestions,
  CombinedAutocompleteProvider,
  fuzzyFilter,
} from "@earendil-works/pi-tui";
import type { App } from "./app.ts";
import { COMMANDS } from "./commands/table.ts";
import { shown } from "./text.ts";

/** Completes commands, their arguments, and paths: on Tab, or as they are typed after an `@`. */
class Completion extends CombinedAutocompleteProvider {
  override async getSuggestions(
    ...[lines, row, column, options]: Parameters<CombinedAutocompleteProvider["getSuggestions"]>
  ): Promise<AutocompleteSuggestions | null> {
    const before = lines[row]?.slice(0, column) ?? "";
    const [, mentioned] = /(?:^|\s)@(\S*)$/.exec(before) ?? [];
    const isArgument = /^\/[a-z]+ /.test(before);
    const found = await (mentioned === undefined
      ? super.getSuggestions(lines, row, column, { ...options, force: options.force && !isArgument })
      : super.getSuggestions([` ${mentioned}`], 0, mentioned.length + 1, { ...options, force: true }));
    // The editor would draw a control in a file's name as it is.
    const items = found?.items.filter(({ value }) => shown(value) === value && !value.includes("\n")) ?? [];
    return found && items.length > 0 ? { ...found, items } : null;
  }
}

export function completionFor(app: App): Completion {
  const commands = COMMANDS.map(({ name, summary, choices }) => ({
    name,
    description: summary,
    async getArgumentCompletions(typed: string): Promise<AutocompleteItem[]> {
      const all = (await choices?.(app)) ?? [];
      // Enter takes the first suggestion, which must not replace a choice that was typed in full.
      return all.some(({ value }) => value === typed) ? [] : fuzzyFilter(all, typed, ({ label }) => label);
    },
  }));
  return new Completion(commands, app.conversation.status.cwd);
}
