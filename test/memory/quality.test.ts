import { expect, test } from "vitest";
import { hasRecallData, recallAtFive } from "./recall-data.ts";
import { setUp } from "./set-up.ts";

test.for([true, false])("recall@5 on LongMemEval is 0.82 or more (dates: %s)", async (dated, { skip }) => {
  skip(!hasRecallData, "../shared/data is not here");
  const { memory } = await setUp();
  expect((await recallAtFive(memory, { dated })).all).toBeGreaterThanOrEqual(0.82);
});
