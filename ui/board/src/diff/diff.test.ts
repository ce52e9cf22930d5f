import assert from "node:assert/strict";
import { test } from "node:test";
import type { ChangedFile } from "../generated";
import { loadGrammars, piecesOf } from "./colour";
import { across, blocksOf, type File, filesOf, type Line, neighbour, rowsOf } from "./model";
import { outline } from "./outline";
import { tagsOf, visible } from "./tags";
import { changedWords } from "./words";

/** A file with one hunk, which starts at line 10 of the old file and 20 of the new. */
function fileOf(path: string, ...lines: string[]): File {
  const hunks = [{ at: 1, lines: lines.length, old: 10, new: 20 }];
  const patch = ["diff --git", "@@ -10 +20 @@", ...lines, "diff --git of another"].join("\n");
  return filesOf({ patch, files: [{ path, added: 0, removed: 0, status: "modified", hunks }] })[0] as File;
}

const lineOf = (file: File, index: number) => file.lines[index] as Line;

test("lines are numbered on each side, and a note on the last is no line", () => {
  const file = fileOf("a", " same\r", "--- old", "\\ No newline at end of file", "+@@ new");
  assert.deepEqual(
    file.lines.slice(1).map((l) => [l.kind, l.text, l.old, l.new, !!l.lacksNewline]),
    [
      ["same", "same", 10, 20, false],
      ["removed", "-- old", 11, 0, true],
      ["added", "@@ new", 0, 21, false],
    ],
  );
  assert.ok(file.mixedEndings);
  assert.ok(!fileOf("a", "-a\r", "+b\r").mixedEndings);
});

test("side by side, each removed line faces an added one", () => {
  const rows = rowsOf(fileOf("a", "-a", "-b", "+c", " d", "+e"), true).slice(1);
  assert.equal(rows.map((row) => row.map((line) => line?.text ?? "_").join("")).join(" "), "ac b_ dd _e");
});

test("the cursor visits every line, through blocks and files, and passes over what is folded", () => {
  const many = Array.from({ length: 40 }, (_, n) => `+${n}`);
  const files = [fileOf("a", ...many), fileOf("b.lock", "+folded"), fileOf("c", "-x", "+y")];
  const blocks = blocksOf(files, false, (file) => file.path === "b.lock");
  for (const [by, start, end] of [
    [1, lineOf(files[0] as File, 1), "y"],
    [-1, lineOf(files[2] as File, 2), "0"],
  ] as const) {
    const seen = [start];
    for (let line = start; neighbour(blocks, line, by) !== line; seen.push(line)) line = neighbour(blocks, line, by);
    assert.deepEqual([seen.length, seen.at(-1)?.text], [42, end]);
  }
  const paired = blocksOf(files, true, () => false);
  assert.equal(across(paired, lineOf(files[2] as File, 2), 0).text, "x");
});

test("changed words are marked against the likest line, and not in one that was rewritten", () => {
  const marked = (...lines: string[]) =>
    fileOf("a", ...lines)
      .lines.slice(1)
      .map((line) =>
        changedWords(line)
          .map((range) => line.text.slice(...range))
          .join("|"),
      );
  assert.deepEqual(marked("-total(a, b) + 1", "+// why", "+sum(a, b) + 2"), ["total|1", "", "sum|2"]);
  assert.deepEqual(marked("-say one two now", "+say three four now"), ["one two", "three four"]);
  assert.deepEqual(marked("-今天天气很好", "+今天天气不好"), ["很", "不"]);
  assert.deepEqual(marked("-return nothing", "+throw new Error(cause)"), ["", ""]);
});

test("colour follows each side through a comment of several lines, and never changes the text", async () => {
  await loadGrammars();
  const file = fileOf("a.go", "+/* off", "-x := 1", " return", "+*/");
  assert.deepEqual(piecesOf(lineOf(file, 3)), [{ text: "return", colour: "comment" }]);
  assert.ok(piecesOf(lineOf(file, 2)).some(({ text, colour }) => text === "1" && colour === "value"));

  const samples = ["<b a='1'>&amp; {x} 😀</b>", "", 'def f(a): # "b', "\t<?php echo `c` ?>", "```js", "k: [1, 2] /* d"];
  const lines = Array.from(
    { length: 300 },
    (_, n) => "-+ ".charAt(n % 3) + samples[(n % 7) % 6] + (n % 5 ? "" : ` ${n}`),
  );
  for (const path of ["a.tsx", "a.py", "a.php", "a.md", "a.html", "a.yml", "Makefile", "a.extend", "constructor"]) {
    for (const line of fileOf(path, ...lines).lines) {
      const texts = piecesOf(line).map(({ text }) => text);
      assert.equal(texts.join(""), line.text, path);
    }
  }
});

test("the tree joins lone folders, and tells a file from the folder that replaced it", () => {
  const files = ["a", "a/b/c/d", "a/b/c/e/f", "g/h"].map((path) => fileOf(path));
  const drawn = (...closed: string[]) => outline(files, new Set(closed)).map((row) => `${row.depth}${row.name}`);
  assert.deepEqual(drawn(), ["0a", "0a/b/c", "1d", "1e", "2f", "0g", "1h"]);
  assert.deepEqual(drawn("a/b/c/"), ["0a", "0a/b/c", "0g", "1h"]);
});

test("a head says what the lines cannot", () => {
  const says = (file: Partial<ChangedFile>) => tagsOf({ path: "a", added: 0, removed: 0, ...file }).join("; ");
  assert.equal(says({ oldMode: "100644", newMode: "120000" }), "ordinary file → symbolic link");
  assert.equal(says({ oldMode: "160000", newMode: "160000" }), "submodule");
  assert.equal(says({ status: "added", newMode: "100755" }), "new; executable; empty");
  assert.equal(says({ binary: true, oldBytes: 1000, newBytes: 2500 }), "binary, 1 kB → 2.5 kB");
  assert.equal(says({ path: "web/pnpm-lock.yaml", omitted: true }), "too large to show; lock file");
  assert.equal(says({ path: "file-lock.ts" }), "");
  assert.equal(visible("a\u202e\n.js"), "a⟨U+202E⟩␊.js");
});
