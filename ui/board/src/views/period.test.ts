import assert from "node:assert/strict";
import { test } from "node:test";
import { columnsOf, datesOf, sumOf } from "./period";

test("a period is whole days, and last week runs from Monday to Sunday", () => {
  const [sunday, monday] = [new Date(2027, 2, 28, 23, 59).getTime(), new Date(2027, 2, 29, 0, 1).getTime()];
  assert.deepEqual(datesOf("today", sunday), { from: "2027-03-28" });
  assert.deepEqual(datesOf("week", monday), { from: "2027-03-23" });
  assert.deepEqual(datesOf("month", monday), { from: "2027-02-28" });
  assert.deepEqual(datesOf("last-week", sunday), { from: "2027-03-15", to: "2027-03-21" });
  assert.deepEqual(datesOf("last-week", monday), { from: "2027-03-22", to: "2027-03-28" });
});

test("the columns hold every day once, however many there are", () => {
  for (const length of [0, 1, 30, 54, 365, 3660]) {
    const days = Array.from({ length }, (_, index) => ({ ...sumOf([]), date: String(index), failed: index }));
    const columns = columnsOf(days);
    assert.ok(length > 53 ? columns.length <= 53 : columns.length === length, `${length} days`);
    assert.equal(
      columns.reduce((sum, column) => sum + column.failed, 0),
      sumOf(days).failed,
    );
    assert.equal(columns.at(-1)?.last, days.at(-1)?.date);
  }
});
