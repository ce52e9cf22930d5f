import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { language } from "./text";
import { hasPassed, midSentence, minute, near, now, previewTime, span, usableZone, when } from "./time";

// The tests run in Europe/Berlin, where summer time begins on the day after this one.
beforeEach(() => {
  now.value = Date.parse("2030-03-30T23:30+01:00");
  language.value = "en";
});

test("days are counted by the calendar", () => {
  assert.equal(when("2030-03-30T00:00+01:00"), "Today 00:00");
  assert.equal(when("2030-03-31T23:59+02:00"), "Tomorrow 23:59");
  assert.equal(when("2030-03-29T23:59+01:00"), "Yesterday 23:59");
  assert.equal(when("2030-04-01T00:00+02:00"), "Mon 00:00");
  assert.equal(when("2030-04-06T09:00+02:00"), "Apr 6 09:00");
  assert.equal(when("2400-01-01T09:00+01:00"), "Jan 1, 2400 09:00");
  assert.equal(when(null), "");
  assert.equal(midSentence(when("2030-03-30T08:00+01:00")), "today 08:00");
  language.value = "zh-CN";
  assert.equal(when("2030-04-01T00:00+02:00"), "周一 00:00");
});

test("a time within the hour is told in minutes", () => {
  now.value = Date.parse("2130-06-01T12:00");
  const after = (minutes: number) => near(new Date(now.value + minutes * minute).toISOString());
  assert.deepEqual([-60, -5, 0, 0.2, 59].map(after), [
    "Today 11:00",
    "5 min ago",
    "just now",
    "in a moment",
    "in 59 min",
  ]);
});

test("a span has at most two units", () => {
  assert.deepEqual([-5, 0, 20, 960, 59_600, 3_725_000].map(span), ["0s", "0s", "0.1s", "1s", "1m 0s", "1h 2m"]);
});

test("a preview gives the year when, in its zone, that is not this one", () => {
  assert.match(previewTime("2030-12-31T20:00Z", "UTC"), /^Tue, Dec 31(,| at) 20:00$/);
  assert.match(previewTime("2030-12-31T20:00Z", "Asia/Tokyo"), /^Wed, Jan 1, 2031(,| at) 05:00$/);
  assert.match(previewTime("2029-06-01T00:00Z", "UTC"), /2029/);
});

test("a zone that cannot be used gives way to the system's", () => {
  assert.deepEqual(["Asia/Kolkata", "Asia/To", "", undefined].map(usableZone), [
    "Asia/Kolkata",
    "Europe/Berlin",
    "Europe/Berlin",
    "Europe/Berlin",
  ]);
});

test("a time that never comes has passed", () => {
  assert.deepEqual(["2020-01-01T00:00Z", undefined, "2400-01-01T00:00Z"].map(hasPassed), [true, true, false]);
});
