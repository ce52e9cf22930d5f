import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { Refusal } from "./refusal";
import { language } from "./text";

afterEach(() => {
  language.value = "en";
});

const about = (cause: unknown) =>
  new Refusal("", "invalid", "maxRounds", { code: "common.about", args: ["max-rounds", cause] });

test("a refusal follows the language, and leaves out its key beside its field", () => {
  const refusal = about({ code: "common.nothing" });
  assert.deepEqual(
    [refusal.message, refusal.alone, refusal.besideField],
    ["max-rounds: nothing", "max-rounds: nothing", "Nothing"],
  );
  language.value = "zh-CN";
  assert.deepEqual([refusal.message, refusal.besideField], ["max-rounds：无", "无"]);
});

test("a quoted value at its start keeps its case", () => {
  assert.equal(about({ code: "common.aside", args: ["npm", "x"] }).besideField, "npm (x)");
  assert.equal(new Refusal("agent: npm is no agent", "invalid", "agent").besideField, "npm is no agent");
});
