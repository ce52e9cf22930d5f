import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { gist, isReadOnceSeen, stateWords } from "./runs";
import { sampleRun } from "./samples";
import { language } from "./text";

afterEach(() => {
  language.value = "en";
});

test("a state is named with its verdict, or alone if the verdict has no name", () => {
  assert.deepEqual(
    [stateWords("done", "denied"), stateWords("failed", "later"), stateWords()],
    ["Done, but denied something", "Failed", "Not run yet"],
  );
});

test("a run's line is its own words after success or a plain exit, and Errand's otherwise", () => {
  const said = { message: "Run `x`.", summary: "\x1b[31mout\x1b[0m" };
  assert.equal(gist(sampleRun(said)), "out");
  assert.equal(gist(sampleRun({ ...said, state: "failed", reason: "exit" })), "out");
  assert.equal(gist(sampleRun({ ...said, state: "failed", reason: "timeout" })), "Run x.");
  assert.equal(gist(sampleRun({ message: "Stopped.", state: "stopped", reason: "user" })), "");
});

test("a message is worded from its phrase, and one stored without stays in English", () => {
  language.value = "zh-CN";
  const stored = sampleRun({ state: "failed", reason: "interrupted", message: "Errand is quitting" });
  assert.equal(gist(stored), "Errand is quitting");
  assert.equal(gist({ ...stored, phrase: { code: "common.quitting" } }), "Errand 正在退出");
});

test("being seen marks a result as read, but not one that the server says needs the user", () => {
  const unconfirmed = { unread: true, reason: "unconfirmed" } as const;
  assert.equal(isReadOnceSeen(sampleRun({ ...unconfirmed, actions: ["retry", "dismiss"] })), false);
  assert.equal(isReadOnceSeen(sampleRun({ unread: true, actions: ["reply"] })), true);
  assert.equal(isReadOnceSeen(sampleRun({})), false);
});
