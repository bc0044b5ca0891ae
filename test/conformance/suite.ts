import { describe, expect, test } from "vitest";
import { accessRows } from "./access.ts";
import { failureRows } from "./failures.ts";
import { type Subject, setUp } from "./subject.ts";
import { turnRows } from "./turns.ts";

/** Holds a runtime to the contract, on the capabilities that it declares. */
export function conformance(subject: Subject) {
  describe(subject.name, () => {
    test("finds itself ready without calling the model", async () => {
      const { model, runtime } = await setUp(subject);
      const checks = await runtime.check();
      expect(checks).not.toEqual([]);
      expect(checks.filter(({ status }) => status === "fail")).toEqual([]);
      expect(model.requests).toEqual([]);
    });

    describe("turns", () => turnRows(subject));
    describe("failures", () => failureRows(subject));
    describe("access", () => accessRows(subject));
  });
}
