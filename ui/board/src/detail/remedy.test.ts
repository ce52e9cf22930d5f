import assert from "node:assert/strict";
import { test } from "node:test";
import type { Run } from "../generated";
import { sampleRun } from "../samples";
import { grantWords, remedyOf } from "./remedy";

const remedy = (fields: Partial<Run>) =>
  remedyOf(sampleRun({ state: "failed", reason: "blocked", actions: ["retry", "reply"], ...fields }));
const denied = (...grants: string[]) => ({ denials: grants.map((allow) => ({ tool: "Bash", allow })) });

test("one click allows only a single grant that is short enough to read", () => {
  assert.equal(remedy(denied("network", "network")), "allow");
  assert.equal(remedy(denied("network", "tool:Search")), "review");
  assert.equal(remedy(denied(`command:${"x".repeat(40)}`)), "review");
  assert.equal(grantWords("command:rm\u202e"), "the command “rm⟨U+202E⟩”");
});

test("the remedy fits the reason", () => {
  const reasons = ["auth", "timeout", "check", "exit"] as const;
  assert.deepEqual(
    reasons.map((reason) => remedy({ reason })),
    ["sign-in", "edit", "reply", "again"],
  );
});

test("nothing is offered that the server does not allow", () => {
  assert.equal(remedy({ ...denied("network"), actions: ["retry"] }), "again");
  assert.equal(remedy({ actions: undefined }), undefined);
});
