import assert from "node:assert/strict";
import { test } from "node:test";
import { day, minute, typedTime } from "../time";
import { suggestions } from "./suggestions";

const times = (zone: string, now: string) => suggestions("at", zone, Date.parse(now)).map(([, value]) => value);

test("times are by the clock of the task's zone", () => {
  assert.deepEqual(times("UTC", "2030-12-31T14:00Z"), ["2030-12-31 15:00", "2030-12-31 22:00", "2031-01-01 09:00"]);
  assert.deepEqual(times("Asia/Tokyo", "2030-12-31T14:00Z"), [
    "2031-01-01 00:00",
    "2031-01-01 02:00",
    "2031-01-01 09:00",
  ]);
});

test("tomorrow is the next date, also before a short day", () => {
  assert.equal(times("Europe/Berlin", "2030-03-30T23:30+01:00")[2], "2030-03-31 09:00");
});

test("no time is past, or about to be, at any hour in any zone", () => {
  for (const zone of ["UTC", "Europe/Berlin", "Asia/Kolkata", "Pacific/Kiritimati", "America/Los_Angeles"]) {
    const start = Date.parse("2030-03-30T00:00Z");
    for (let now = start; now < start + 2 * day; now += 13 * minute) {
      const soon = typedTime(new Date(now + 10 * minute), zone);
      for (const [label, value] of suggestions("at", zone, now))
        assert.ok(value > soon, `${label} is ${value} at ${soon}`);
    }
  }
});
