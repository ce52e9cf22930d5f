import assert from "node:assert/strict";
import { test } from "node:test";
import { wordsOf } from "../search";
import { anchorOf, matchesOf, splitAtWords } from "./help-matches";

const page = (...lines: string[]) =>
  lines.map((line) => ({ text: line.replace("# ", ""), isHeading: line.startsWith("#") }));
const pages = new Map([
  ["a", page("# Start", `${"Many words come first. ".repeat(9)}Then the daily budget.`, "A budget that is daily.")],
  ["b", page("# Limits", "daily budget: a cap", "# The daily budget", "Only daily.")],
]);

test("every block that has all the words is a match, the likeliest first", () => {
  const matches = matchesOf(pages, wordsOf(" Daily  BUDGET"));
  assert.deepEqual(
    matches.map(({ page, index, heading }) => `${page} ${index} ${heading}`),
    ["b 2 The daily budget", "b 1 Limits", "a 1 Start", "a 2 Start"],
  );
  assert.equal(matches[2]?.excerpt, "…first. Then the daily budget.");
  assert.deepEqual(matchesOf(pages, []), []);
});

test("what is searched for is text, not a pattern", () => {
  assert.deepEqual(splitAtWords("Cap $2 (*.md) x", ["$2", "(*.MD"]), ["Cap ", "$2", " ", "(*.md", ") x"]);
  assert.equal(anchorOf("A run's states"), "a-runs-states");
});
