import { FETCH_TOOL } from "../../context/types.ts";
import { messageOf } from "../../core/errors.ts";
import type { Tool } from "../../core/tools.ts";
import type { Db } from "../../store/store.ts";

/** The tool that reads back what a fold left out. It sees this session's record and no other. */
export const fetchTool = (db: Db, sessionId: number): Tool => ({
  name: FETCH_TOOL,
  description:
    "Read earlier steps of this session in full, folded ones too: a range of step numbers, or the steps " +
    "that contain some text. A long answer ends with the input that gives its next page.",
  inputSchema: {
    type: "object",
    properties: {
      from: { type: "integer", minimum: 1, description: "The first step." },
      to: { type: "integer", minimum: 1, description: "The last step. By default, ten after the first." },
      query: { type: "string", description: "Exact text to find, in any case." },
      offset: { type: "integer", minimum: 0, description: "Characters of the first step to skip." },
    },
  },
  readOnly: true,
  async call(input) {
    try {
      // Most turns fetch nothing, and need not load the validator.
      const { fetchSteps } = await import("./fetch-steps.ts");
      return { text: await fetchSteps(db, sessionId, input), isError: false };
    } catch (error) {
      return { text: messageOf(error), isError: true };
    }
  },
});
