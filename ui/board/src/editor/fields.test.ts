import assert from "node:assert/strict";
import { test } from "node:test";
import { taskFields } from "../generated";
import { type FieldName, fromText, toText } from "./fields";

const read = (name: FieldName, text: string) => fromText(name, taskFields[name], text);

test("a value comes back from its text as it was", () => {
  const values: [FieldName, unknown][] = [
    ["prompt", "  Indented\n\ntext\n"],
    ["priority", 9],
    ["maxUnblocks", 0],
    ["network", false],
    ["allow", ["command:git push", "tool:Search"]],
    ["cli", { command: "my agent", args: "--print {{prompt}}" }],
    ["cli", { command: "sh", args: "-c 'a\nb'" }],
    ["env", { A: "x=y", EMPTY: "", KEY: "first\nsecond==\n", LITERAL: String.raw`"a\nb"` }],
  ];
  for (const [name, value] of values) assert.deepEqual(read(name, toText(name, value)), value, name);
});

test("blank text unsets a field, and blank lines are passed over", () => {
  assert.equal(read("priority", "  "), null);
  assert.deepEqual(read("after", " a \n\nb\n"), ["a", "b"]);
});

test("text that cannot be sent is refused at its field", () => {
  assert.throws(() => read("priority", "high"), { field: "priority", message: "This is not a number." });
  assert.throws(() => read("env", "A=1\nB"), { field: "env", message: "Write each line as NAME=value." });
});
