import { type Block, isPrompt, isStep } from "./blocks.ts";
import { type Excerpt, excerptsOf } from "./excerpts.ts";
import { namesIn } from "./names.ts";
import { passagesAbout } from "./passages.ts";

/** How long each kind of text stays in use, against a file that was read. */
const LIFE = { written: 4.5, read: 1, browsed: 0.15, onTopic: 7 };
/** The prompts and steps whose names count as the topic. */
const TOPIC_BLOCKS = 16;
/** The steps over which the pace of editing is judged. */
const PACE_STEPS = 60;

/** How much sooner a part is dropped than one of about 1,000 tokens. An edit needs only a little of it. */
const bulk = (tokens: number) => ((tokens + 200) / 1000) ** 0.8;

/**
 * The parts of files, from the event `from` on, that the next edits are likely to need, newest first.
 * A part's chance falls with its age, and falls per token with its size. A session that edits a lot for
 * what it reads keeps everything longer. Of a part too old to keep whole, what is on the topic stays.
 */
export function workingSet(recent: Block[], from: number, reach: number): Excerpt[] {
  const steps = recent.filter(isStep).reverse();
  const life = reach * Math.sqrt(editingPace(steps));
  const topics = topicsOf(recent);
  return steps.flatMap((step, age) => {
    if (step.first < from) return [];
    const lasts = ({ tokens }: Excerpt, times: number) => (age + 2) * bulk(tokens) <= life * times;
    return excerptsOf(step).flatMap((excerpt) => {
      if (lasts(excerpt, LIFE[excerpt.kind])) return excerpt;
      const passages = excerpt.kind === "browsed" ? null : passagesAbout(topics, excerpt);
      return passages && lasts(passages, LIFE.onTopic) ? passages : [];
    });
  });
}

/** The names that the user and the agent have used lately. */
function topicsOf(recent: Block[]): Set<string> {
  const spoken = recent.filter((block) => isStep(block) || isPrompt(block)).slice(-TOPIC_BLOCKS);
  return new Set(spoken.flatMap(({ messages: [said] }) => (said ? namesIn(said) : [])));
}

/** Recent edits for each 2,000 tokens read. It starts from 1, so that a few steps cannot swing it. */
function editingPace(newestFirst: Block[]): number {
  let edits = 3;
  let reads = 3;
  for (const [age, step] of newestFirst.entries()) {
    const weight = Math.exp(-age / PACE_STEPS);
    for (const { kind, tokens } of excerptsOf(step)) {
      if (kind === "written") edits += weight;
      else reads += (weight * tokens) / 2000;
    }
  }
  return edits / reads;
}
