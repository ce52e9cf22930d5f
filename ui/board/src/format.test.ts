import assert from "node:assert/strict";
import { test } from "node:test";
import { cost, excerpt, size, unmask } from "./format";
import { plainText } from "./terminal";

test("a cost is in dollars where they are known, and never rounds to nothing", () => {
  assert.equal(cost({ costUsd: 1.239, tokens: 5 }), "$1.24");
  assert.equal(cost({ costUsd: 0.001, tokens: null }), "<$0.01");
  assert.deepEqual(
    [null, 9999, 12_400, 2_550_001].map((tokens) => cost({ costUsd: null, tokens })),
    ["", "9,999 tokens", "12k tokens", "2.6M tokens"],
  );
});

test("a size is in the largest unit that fits", () => {
  assert.deepEqual([0, 999, 1500, 2e9].map(size), ["0 B", "999 B", "1.5 kB", "2 GB"]);
});

test("an excerpt loses Markdown's marks, but none inside code or globs", () => {
  assert.equal(excerpt("# Done.\n\n- **Fixed** [it](http://x)\n- twice"), "Done — Fixed it twice");
  assert.equal(excerpt("**Ran** `ls **/*.go  x` and src/**/a, b/**/c"), "Ran ls **/*.go  x and src/**/a, b/**/c");
});

test("characters that hide text are written out", () => {
  assert.equal(unmask("a\u202eb\r\n\tc"), "a⟨U+202E⟩b⟨U+000D⟩\n\tc");
});

test("terminal output reads as it was last drawn", () => {
  assert.equal(plainText("10%\r\x1b[32m100%\x1b[0m\r\nnext"), "100%\nnext");
});
