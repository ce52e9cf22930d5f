import assert from "node:assert/strict";
import { test } from "node:test";
import type { Line } from "../diff/model";
import type { Result } from "../generated";
import { type Comment, commentOn, filed, isOn, noFeedback, replyText, unsent, withComment } from "./feedback";
import { grouped, keyOf, nextWaiting, standingsOf } from "./results";

const line = (old: number, now: number, text: string) => ({ old, new: now, text, file: { path: "a.go" } }) as Line;
const comment = (on: Line, text: string): Comment => ({ ...commentOn(on), text });
const result = (branch: string, more: Partial<Result> = {}) =>
  ({ branch, repository: "/r", stage: "waiting", applies: true, into: "main", warnings: [], ...more }) as Result;

test("comments and the typed text become one reply, in the order of the file", () => {
  const comments = [comment(line(0, 9, "x := 2"), "Why 2?\n"), comment(line(3, 0, "lock()"), "Keep this.")];
  const feedback = comments.reduce(withComment, { ...noFeedback, text: "Nearly." });
  assert.equal(
    replyText(feedback),
    "Nearly.\n\nReview comments on your changes:\n\na.go, removed line 3 of the old file\n> lock()\n\nKeep this.\n\na.go:9\n> x := 2\n\nWhy 2?",
  );
  assert.equal(replyText(withComment({ ...noFeedback, text: " " }, comment(line(0, 1, "a"), "\n"))), "");
});

test("a comment is not shown on another line that took its number", () => {
  const said = comment(line(0, 9, "x := 2"), "Why?");
  assert.deepEqual(
    [line(7, 9, "x := 2"), line(0, 9, "y := 2"), line(9, 0, "x := 2")].map((other) => isOn(said, other)),
    [true, false, false],
  );
});

test("what is typed while a reply is on its way is kept", () => {
  const sent = withComment({ ...noFeedback, text: "One." }, comment(line(0, 1, "a"), "Sent"));
  const later = comment(line(0, 2, "b"), "Later");
  assert.deepEqual(unsent(withComment({ ...sent, text: "One.Two." }, later), sent), {
    ...noFeedback,
    text: "Two.",
    comments: [later],
  });
});

test("a feedback is dropped only when it is empty, or its result has long been gone", () => {
  const day = 24 * 3600_000;
  const at = (days: number) => ({ ...noFeedback, text: "a", editedAt: days * day });
  const drafts = { waits: at(0), justGone: at(39), longGone: at(0), emptied: at(39) };
  assert.deepEqual(Object.keys(filed(drafts, "emptied", noFeedback, ["waits"], 40 * day)), ["waits", "justGone"]);
});

test("the next result is one that waits, round the end", () => {
  const all = [result("a"), result("b", { stage: "landing" }), result("c"), result("d", { stage: "pr" })];
  assert.deepEqual(
    all.map((from) => nextWaiting(all, keyOf(from))?.branch),
    ["c", "c", "a", "a"],
  );
  assert.equal(nextWaiting(all.slice(0, 2), keyOf(result("a"))), undefined);
});

test("repositories of one name are told apart", () => {
  const all = ["/a/work/shop", "/a/play/shop", "C:\\a\\site"].map((repository) => result("b", { repository }));
  assert.deepEqual(
    grouped(all).map(({ name }) => name),
    ["work/shop", "play/shop", "site"],
  );
});

test("a result with an unsent reply is not called ready", () => {
  const words = (hasUnsent: boolean) => standingsOf(result("a", { ready: true }), hasUnsent).map(({ words }) => words);
  assert.deepEqual(words(false), ["Ready", "No check"]);
  assert.deepEqual(words(true), ["Not sent yet", "No check"]);
});
