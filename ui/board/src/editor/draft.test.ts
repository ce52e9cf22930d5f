import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import type { Patch } from "../generated";
import { setSettings } from "../samples";
import {
  type Draft,
  draftOf,
  isChanged,
  patchOf,
  rebase,
  setsTime,
  usesShell,
  withValue,
  withWhen,
  zoneOf,
} from "./draft";

beforeEach(() => setSettings());

const sent = (draft: Draft): Patch => JSON.parse(JSON.stringify(patchOf(draft)));
const command: Patch = { command: "echo old", shell: true, every: "1d" };

test("a new task sends what was typed, and nothing that is hidden", () => {
  const typed = withValue(withValue(draftOf("", {}), "prompt", "Tidy up"), "command", "ls");
  assert.deepEqual(sent(withWhen(withWhen(typed, "every"), "cron")), { prompt: "Tidy up", cron: "0 9 * * *" });
});

test("an edit sends only what changed, and clears what no longer applies", () => {
  const draft = draftOf("id", { prompt: "Go", model: "m", cron: "0 5 * * *", priority: 3 });
  assert.deepEqual(sent(draft), {});
  assert.deepEqual(sent(withValue(draft, "priority", "")), { priority: null });
  assert.deepEqual(sent(withWhen(draft, "every")), { cron: null, every: "1h" });
  assert.deepEqual(sent(withValue({ ...draft, kind: "command" }, "command", "ls")), {
    prompt: null,
    command: "ls",
    model: null,
  });
});

test("a line goes through the shell if it is written for one, until the user chooses", () => {
  const line = (text: string) => withValue(draftOf("", {}), "command", text);
  for (const text of ["a | b", "ls *.go", "A=1 make", "echo $HOME"]) assert.ok(usesShell(line(text)), text);
  assert.ok(!usesShell(line("git log --format=oneline")));
  assert.ok(!usesShell(withValue(line("a | b"), "shell", "false")));
});

test("text that another kind hides still counts as a change", () => {
  assert.ok(!isChanged({ ...draftOf("", {}), kind: "command" }));
  assert.ok(!isChanged(draftOf("id", command)));
  assert.ok(isChanged({ ...withValue(draftOf("", {}), "prompt", "Half a thought"), kind: "command" }));
  assert.ok(isChanged(withWhen(withValue(withWhen(draftOf("", {}), "cron"), "cron", "7 7 * * 2"), "queue")));
  assert.ok(isChanged(withWhen(draftOf("id", command), "queue")));
});

test("the zone is the task's, else its workspace's, else the default", () => {
  setSettings({ defaults: { timezone: "Asia/Tokyo" }, workspaces: { india: { timezone: "Asia/Kolkata" } } });
  assert.equal(zoneOf({}), "Asia/Tokyo");
  assert.equal(zoneOf({ workdir: "india" }), "Asia/Kolkata");
  assert.equal(zoneOf({ workdir: "india", timezone: " UTC " }), "UTC");
});

test("a time is shown in the task's zone, and sent again when the zone changes", () => {
  const draft = draftOf("id", { prompt: "Go", at: "2099-01-01T00:00:00Z", timezone: "Asia/Tokyo" });
  assert.equal(draft.values.at, "2099-01-01 09:00");
  assert.ok(!setsTime(draft));
  assert.deepEqual(sent(withValue(draft, "timezone", "UTC")), { at: "2099-01-01 09:00", timezone: "UTC" });
});

test("choosing a time works while the zone is half typed", () => {
  assert.match(
    withWhen(withValue(draftOf("", {}), "timezone", "Asia/To"), "at").values.at ?? "",
    /^\d{4}-\d\d-\d\d \d\d:\d\d$/,
  );
});

test("an edit that was left takes up what changed meanwhile", () => {
  const left = withValue(draftOf("id", command), "title", "Mine");
  const resumed = rebase(left, { command: "echo new", shell: true, cron: "0 5 * * *" });
  assert.deepEqual([resumed.values.command, resumed.when], ["echo new", "cron"]);
  assert.deepEqual(sent(resumed), { title: "Mine" });
});

test("hidden text is kept when an edit is resumed, but replaces nothing", () => {
  const left = withWhen(withValue(draftOf("id", command), "cron", "7 7 * * 2"), "every");
  assert.equal(rebase(left, command).values.cron, "7 7 * * 2");
  assert.deepEqual(sent(rebase(left, { ...command, every: undefined, cron: "0 5 * * *" })), {});
});
