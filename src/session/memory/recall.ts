import { opening, textTokens } from "../../context/tokens.ts";
import type { Message } from "../../core/messages.ts";
import type { Held } from "../../memory/lanes.ts";
import { noteOf } from "../../memory/present.ts";
import { memoriesBy, pinnedMemories, type Stored } from "../../memory/read.ts";
import { type Scope, visibleScopes } from "../../memory/scopes.ts";
import { relevantMemories } from "../../memory/search.ts";
import {
  clearSightings,
  inView,
  noteSightings,
  outOfView,
  type Viewer,
  withdrawal,
} from "../../memory/sightings.ts";
import type { Runtime } from "../../runtimes/contract.ts";
import type { Turn } from "../turn/state.ts";
import { heldBySession } from "./lanes.ts";

const MOST_MEMORIES = 5;
/** Pinned memories are outside the budget: a rule that might be left out would be no rule. */
const BUDGET_TOKENS = 2000;
const LONGEST_TOKENS = 1200;

/** A message that carries memories. It is in no record, so forgetting one rewrites no history. */
export interface RecallNote {
  message: Message;
  pinned: boolean;
  ids: string[];
}

/** What one runtime is told from memory in one turn, and the account of what its thread has seen. */
export class Recall {
  private sent: Stored[] = [];

  private constructor(
    private readonly turn: Turn,
    private readonly viewer: Viewer,
    private readonly held: Held,
    private readonly scopes: Scope[],
  ) {}

  static async open(turn: Turn, runtime: Runtime): Promise<Recall> {
    const { services, session } = turn;
    const held = heldBySession(services, session);
    const viewer = { session_id: session.id, machine: services.machine, runtime: runtime.name };
    return new Recall(turn, viewer, held, await visibleScopes(services.store.db, held));
  }

  private get db() {
    return this.turn.services.store.db;
  }

  /** Why the live thread must not go on, if it has seen something that the session may no longer see. */
  withdrawal(): Promise<string | null> {
    return withdrawal(this.db, this.viewer, this.held, this.scopes);
  }

  /** The notes for a thread: the pinned and the relevant memories that it does not have before it. */
  async notes({ resumed }: { resumed: boolean }): Promise<RecallNote[]> {
    const { services, prompt } = this.turn;
    const known = resumed ? await inView(this.db, this.viewer) : new Map();
    const pinned = await pinnedMemories(services, this.scopes);
    const relevant = await relevantMemories(services, this.scopes, prompt, MOST_MEMORIES + pinned.length);
    const best = relevant.filter((memory) => !memory.pinned).slice(0, MOST_MEMORIES);
    this.sent = [...pinned, ...withinBudget(best)].filter(({ uid }) => !known.has(uid));
    // Before they leave, since a crash could hide that they arrived. A new thread is not resumed after one.
    if (resumed) await noteSightings(this.db, this.viewer, { memories: this.sent, roles: this.held.roles });
    return notesOf(this.sent);
  }

  /** The runtime has taken the notes. */
  async accepted(): Promise<void> {
    const { turn, sent } = this;
    await noteSightings(this.db, this.viewer, {
      memories: sent,
      roles: this.held.roles,
      turn: turn.session.turns,
    });
    if (sent.length > 0) await turn.record({ type: "recall", memoryIds: sent.map(({ uid }) => uid) });
  }

  /** For a runtime that keeps no thread: the notes of earlier turns, by turn, as they were first sent. */
  async earlierNotes(): Promise<Map<number, RecallNote[]>> {
    const reason = await this.withdrawal();
    if (reason) {
      await clearSightings(this.db, this.viewer);
      await this.turn.notify(`Started a fresh conversation, without the earlier recalls: ${reason}.`);
    }
    const turns = await inView(this.db, this.viewer);
    if (turns.size === 0) return new Map();
    const memories = await memoriesBy(this.turn.services, this.scopes, "uid", [...turns.keys()]);
    const notesIn = (turn: number) => notesOf(memories.filter(({ uid }) => turns.get(uid) === turn));
    return new Map([...new Set(turns.values())].map((turn) => [turn, notesIn(turn)]));
  }

  /** Counts as unseen the earlier notes that a fold has left out of `messages`. */
  async afterFolding(earlier: Map<number, RecallNote[]>, messages: Message[]): Promise<void> {
    const kept = new Set(messages.map(({ text }) => text));
    const lost = [...earlier.values()].flat().filter(({ message }) => !kept.has(message.text));
    for (const name of lost.flatMap(({ ids }) => ids)) await outOfView(this.db, { ...this.viewer, name });
  }
}

const shortened = (memory: Stored): Stored => ({ ...memory, text: opening(memory.text, LONGEST_TOKENS) });

function withinBudget(memories: Stored[]): Stored[] {
  let left = BUDGET_TOKENS;
  return memories.filter((memory) => {
    const tokens = textTokens(shortened(memory).text);
    if (tokens > left) return false;
    left -= tokens;
    return true;
  });
}

function notesOf(memories: Stored[]): RecallNote[] {
  return [true, false].flatMap((pinned) => {
    const some = memories.filter((memory) => Boolean(memory.pinned) === pinned);
    if (some.length === 0) return [];
    const text = noteOf(pinned ? some : some.map(shortened), pinned);
    return { message: { role: "note", text }, pinned, ids: some.map(({ uid }) => uid) };
  });
}
