import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import cases from "#message/testdata/cases.json";
import { patterns } from "../generated";
import { language, say, sayAlone, sayEach, t } from ".";
import { labels } from "./labels";
import { fill, word } from "./phrase";

afterEach(() => {
  language.value = "en";
});

test("a phrase reads as it does in Go", () => {
  for (const { phrase, ...said } of cases) {
    assert.deepEqual({ en: word(phrase, "en"), "zh-CN": word(phrase, "zh-CN") }, said);
  }
});

test("what has no phrase shows its English as it was stored", () => {
  language.value = "zh-CN";
  assert.equal(say(undefined, "exit 3"), "exit 3");
  assert.equal(sayAlone({ code: "" }, "npm failed"), "npm failed");
  assert.deepEqual(sayEach([{ code: "common.nothing" }], ["nothing", "old"]), ["无", "old"]);
});

test("Errand's own words get a capital, and a quoted value does not", () => {
  assert.equal(sayAlone({ code: "common.nothing" }), "Nothing");
  assert.equal(sayAlone({ code: "common.about", args: ["npm", { code: "common.nothing" }] }), "npm: nothing");
  assert.equal(sayAlone({ code: "common.plain", args: ["git said no"] }), "git said no");
});

test("a label agrees with its number, and takes values as they are", () => {
  assert.equal(t("{0} {round|rounds}", 1), "1 round");
  assert.equal(t("{0} {round|rounds}", 1200), "1,200 rounds");
  assert.equal(t("Delete “{0}”?", "{1} $& {a|b}"), "Delete “{1} $& {a|b}”?");
  language.value = "zh-CN";
  assert.equal(t("{0} {round|rounds}", 2), "2 轮");
});

test("every label shows the same values in Chinese", () => {
  const shown = (pattern: string) => new Set(fill(pattern, (index) => `<${index}>`).match(/<\d>/g));
  for (const [english, chinese] of Object.entries(labels)) assert.deepEqual(shown(chinese), shown(english), english);
});

test("the page carries no table of the command line", () => {
  assert.deepEqual(
    Object.keys(patterns.en).filter((code) => code.startsWith("cli.")),
    [],
  );
});
