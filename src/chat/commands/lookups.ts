import { printLedger } from "../../cli/ledger-printer.ts";
import { printMemories } from "../../cli/memory-printer.ts";
import { printHits } from "../../cli/search-printer.ts";
import type { SlashCommand } from "./command.ts";

const ROWS = 20;
const HITS = 8;

export const tokens: SlashCommand = {
  name: "tokens",
  alias: "cost",
  summary: "show this session's tokens and cost",
  async run({ muster, view, conversation }) {
    const report = await muster.tokens({ session: conversation.existing, limit: ROWS });
    view.printWith(() => printLedger(report, ROWS));
  },
};

export const memory: SlashCommand = {
  name: "memory",
  argument: "[WORDS]",
  summary: "list or search what this session may recall",
  async run({ muster, view, conversation }, words) {
    const options = { session: conversation.name, limit: ROWS };
    const found = await (words === "" ? muster.memory.list(options) : muster.memory.search(words, options));
    if (found.length === 0) view.say("No memories found. /remember adds one.");
    else view.printWith(() => printMemories(found));
  },
};

export const remember: SlashCommand = {
  name: "remember",
  argument: "TEXT",
  summary: "keep a fact for your sessions in this workspace",
  async run({ muster, view, conversation }, text) {
    const { id, scopes } = await muster.memory.add(text, { session: conversation.name });
    view.say(`Remembered ${id} (${scopes.join(", ")}).`);
  },
};

export const search: SlashCommand = {
  name: "search",
  argument: "WORDS",
  summary: "search everything that was said and done",
  async run({ muster, view }, words) {
    const hits = await muster.search(words, { limit: HITS });
    view.printWith(() => printHits(hits.map((hit) => ({ ...hit, resume: `/resume ${hit.session}` }))));
  },
};
