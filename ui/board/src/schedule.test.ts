import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { cronWords, intervalWords, scheduleWords } from "./schedule";
import { language } from "./text";

afterEach(() => {
  language.value = "en";
});

test("a cron expression is put into words in both languages", () => {
  const cases = [
    ["0 9 * * *", "Daily at 09:00", "每天 09:00"],
    ["30 7 * * 1-5", "Weekdays at 07:30", "工作日 07:30"],
    ["5 0 * * 7", "Every Sunday at 00:05", "每周日 00:05"],
    ["0 10 1 * *", "Monthly on day 1 at 10:00", "每月 1 日 10:00"],
    ["*/10 * * * *", "Every 10 minutes", "每隔 10 分钟"],
    ["not cron", "not cron", "not cron"],
  ] as const;
  for (const [cron, english, chinese] of cases) {
    language.value = "en";
    assert.equal(cronWords(cron), english);
    language.value = "zh-CN";
    assert.equal(cronWords(cron), chinese);
  }
});

test("a day of the month beside a weekday is not called monthly", () => {
  assert.match(cronWords("0 9 1 * 1"), /day 1 of the month.*Monday/);
});

test("an interval of one unit is spelled out", () => {
  assert.deepEqual(["1h", "90s", "2d", "1h30m"].map(intervalWords), [
    "Every hour",
    "Every 90 seconds",
    "Every 2 days",
    "Every 1h30m",
  ]);
});

test("a schedule is worded by the kind that the server gives", () => {
  const effective = { timezone: "Asia/Tokyo" };
  assert.equal(
    scheduleWords({ trigger: "cron", cron: "0 9 * * *", after: ["a"], effective }),
    "Daily at 09:00 (Asia/Tokyo)",
  );
  assert.equal(scheduleWords({ trigger: "after", after: ["a", "b"] }), "After a, b");
  assert.equal(scheduleWords({ trigger: "after" }), "After another task");
  assert.equal(scheduleWords({ trigger: "at" }), "Once");
  assert.equal(scheduleWords({ trigger: "queue" }), "No schedule");
});
