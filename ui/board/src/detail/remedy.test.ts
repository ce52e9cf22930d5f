import assert from "node:assert/strict";
import { test } from "node:test";
import type { Phrase, Run } from "../generated";
import { sampleRun } from "../samples";
import { anotherWay, grantWords, remedyOf } from "./remedy";

const remedy = (fields: Partial<Run>) =>
  remedyOf(sampleRun({ state: "failed", reason: "blocked", actions: ["retry", "reply"], ...fields }));
const denied = (...grants: string[]) => ({ denials: grants.map((allow) => ({ tool: "Bash", allow })) });

test("one click allows only a single grant that is short enough to read", () => {
  assert.equal(remedy(denied("network", "network")), "allow");
  assert.equal(remedy(denied("network", "tool:Search")), "review");
  assert.equal(remedy(denied(`command:${"x".repeat(40)}`)), "review");
  assert.equal(grantWords("command:rm\u202e"), "the command “rm⟨U+202E⟩”");
});

test("a line that needs a shell leads to the run, where the agent can be told so", () => {
  const denials = [{ tool: "Bash", detail: "ls | wc" }, ...denied("network").denials];
  assert.equal(remedy({ denials }), "review");
  assert.equal(remedy({ denials: denials.slice(0, 1) }), "review");
  assert.match(anotherWay(sampleRun({ denials })), /refused:\n- Bash: ls \| wc\nDo without/);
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

test("a missing agent leads to Settings, unless the task names its own program", () => {
  const missing = (advice: Phrase) =>
    remedy({ reason: "spawn", phrase: { code: "agent.not-found", args: ["A", "agents.", advice] } });
  assert.equal(
    missing({ code: "agent.install", args: ["npm i a", { code: "agent.give-path", args: ["a"] }] }),
    "set-up",
  );
  assert.equal(missing({ code: "agent.correct-cli" }), "edit");
  assert.equal(remedy({ reason: "spawn", message: "set agents.a.command" }), "set-up");
});
