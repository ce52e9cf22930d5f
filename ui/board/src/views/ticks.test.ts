import assert from "node:assert/strict";
import { test } from "node:test";
import { among, extended, noTicks, type Ticks, toggled } from "./ticks";

const ticked = ({ ids }: Ticks) => [...ids].sort().join("");

test("a second click takes a tick away", () => {
  const both = toggled(toggled(noTicks, "a"), "b");
  assert.equal(ticked(both), "ab");
  assert.equal(ticked(toggled(both, "a")), "b");
  assert.equal(ticked(noTicks), "");
});

test("a range runs either way, and keeps other ticks", () => {
  const list = [..."abcdef"];
  assert.equal(ticked(extended(toggled(noTicks, "b"), "d", list)), "bcd");
  assert.equal(ticked(extended(toggled(toggled(noTicks, "a"), "f"), "d", list)), "adef");
});

test("a range starts at the row that was ticked, wherever it has moved", () => {
  assert.equal(ticked(extended(toggled(noTicks, "a"), "b", [..."nab"])), "ab");
  assert.equal(ticked(extended(toggled(noTicks, "a"), "b", [..."cdba"])), "ab");
});

test("there is no range from a row that has left", () => {
  const ticks = among(toggled(toggled(noTicks, "d"), "a"), [..."bcd"]);
  assert.equal(ticked(extended(ticks, "b", [..."bcd"])), "bd");
});

test("a row that leaves the list is not ticked when it returns", () => {
  const left = among(toggled(toggled(noTicks, "a"), "b"), ["b"]);
  assert.equal(ticked(among(left, ["a", "b"])), "b");
});
