import assert from "node:assert/strict";
import { test } from "node:test";
import type { RunDetail } from "../generated";
import { sampleRun, sampleTask } from "../samples";
import { shownFields } from "./shown-fields";
import { tabsOf, usualTab } from "./tabs";

test("a definition shows that inherited defaults run a line and merge unasked", () => {
  const effective = { worktree: true, setup: "npm ci", land: "merge", priority: 5 } as const;
  assert.deepEqual(shownFields(sampleTask({ prompt: "Fix it", effective })), [
    "name",
    "timeout",
    "agent",
    "access",
    "network",
    "setup",
    "land",
  ]);
});

test("a command shows no rights that only an agent has", () => {
  assert.deepEqual(shownFields(sampleTask({ commandLine: "true", cron: "@daily", priority: 9 })), ["name", "priority"]);
});

test("the first tab is the one with the news, but a task to approve opens on its definition", () => {
  const run = (fields: Partial<RunDetail>) => sampleRun({ startedAt: "2030-01-01T00:00:00Z", ...fields }) as RunDetail;
  const runs = [
    run({}),
    run({ state: "running" }),
    run({ state: "running", agent: "a" }),
    run({ state: "pending", startedAt: null }),
  ];
  const first = runs.map((shown) => usualTab(sampleTask({}), shown));
  assert.deepEqual(first, ["report", "log", "transcript", "task"]);
  assert.ok(runs.every((shown, index) => tabsOf(shown).some(([tab]) => tab === first[index])));
  assert.equal(usualTab(sampleTask({ needsApproval: true }), runs[0]), "task");
});
