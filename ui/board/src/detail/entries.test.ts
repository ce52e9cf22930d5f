import assert from "node:assert/strict";
import { test } from "node:test";
import type { Event } from "../generated";
import { collectEntries, withoutStatusLine } from "./entries";

const event = (kind: Event["kind"], text: string, callId?: string): Event => ({ at: null, kind, text, callId });

test("a result joins its call, in whichever order and batch it comes", () => {
  const collect = collectEntries();
  collect([event("tool", "a", "1"), event("tool", "b", "2")]);
  const entries = collect([event("result", "B", "2"), event("result", "A", "1"), event("result", "stray", "3")]);
  assert.deepEqual(
    entries.map(({ event, result }) => event.text + (result?.text ?? "")),
    ["aA", "bB", "stray"],
  );
});

test("a status line is hidden, unless it says why the agent is blocked", () => {
  assert.equal(withoutStatusLine("Fixed.\n**STATUS: done**"), "Fixed.");
  assert.equal(withoutStatusLine("No.\nSTATUS: blocked no key"), "No.\nSTATUS: blocked no key");
});
