import type { Message } from "../../core/messages.ts";
import type { Transcript } from "./types.ts";

/** The published scenarios fix only these sizes, and the lengths in `play`. The text is made up here. */
const SCENARIOS = [
  {
    steps: 20,
    result: 1455,
    words: "module import export rename helper parser caller type test build moved split",
  },
  {
    steps: 30,
    result: 1095,
    words: "alert latency replica timeout queue deploy rollback disk retry pager node load",
  },
  {
    steps: 40,
    result: 855,
    words: "access policy role grant finding control owner review expired key scope log",
  },
  {
    steps: 25,
    result: 1815,
    words: "paper method sample result baseline claim survey cited figure dataset bias trend",
  },
  {
    steps: 50,
    result: 735,
    words: "ticket customer refund order account reply invoice plan login delivery reset case",
  },
];
const GLUE = "the a of in was is not after before with and".split(" ");
const SECONDS_PER_MESSAGE = 5;

export const scenarios = (): Transcript[] => SCENARIOS.map(play);

function play({ steps, result, words }: (typeof SCENARIOS)[number], index: number): Transcript {
  const text = writer(words.split(" "), index + 1);
  const messages: Message[] = [
    { role: "system", text: text(63) },
    { role: "user", text: text(48) },
  ];
  for (let step = 1; step <= steps; step++) {
    const call = { id: `call${step}`, name: "look", input: { at: text(12) } };
    const said = text(52 - (call.name + JSON.stringify(call.input)).length);
    messages.push(
      { role: "assistant", text: said, toolCalls: [call] },
      { role: "tool", callId: call.id, text: text(result), isError: false },
      { role: "user", text: text(35) },
    );
  }
  messages.push({ role: "assistant", text: text(35), toolCalls: [] });
  return messages.map((message, place) => ({ ...message, at: place * SECONDS_PER_MESSAGE * 1000 }));
}

/** Writes seeded text of an exact length: words of the topic, small words, and now and then an identifier. */
function writer(topic: string[], seed: number) {
  let state = seed;
  const below = (bound: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % bound;
  };
  const oneOf = (words: string[]) => words[below(words.length)];
  const word = () =>
    below(12) === 0 ? `${oneOf(topic)}_${below(100)}` : oneOf(below(3) === 0 ? GLUE : topic);
  return (length: number): string => {
    let text = "";
    while (text.length < length) text += word() + (below(10) === 0 ? ".\n" : " ");
    return text.slice(0, length);
  };
}
