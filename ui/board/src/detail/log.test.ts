import assert from "node:assert/strict";
import { test } from "node:test";
import type { LogChunk } from "../generated";
import { append, blockBytes, wholeLines } from "./log-blocks";
import { type Match, mostMatches, searchLog } from "./log-matches";

/** Reads as run.log does: by bytes, and never ending inside a character. */
function chunkOf(log: string, offset: number, limit: number): LogChunk {
  const bytes = new TextEncoder().encode(log);
  const text = new TextDecoder().decode(bytes.slice(offset, offset + limit), { stream: true });
  return {
    run: 1,
    text,
    offset,
    next: offset + new TextEncoder().encode(text).length,
    size: bytes.length,
    ended: true,
  };
}

async function search(log: string, text: string, limit = 1000): Promise<Match[]> {
  let found: Match[] = [];
  await searchLog(
    text,
    async (offset) => chunkOf(log, offset, limit),
    ({ matches }) => {
      found = matches;
    },
  );
  return found;
}

test("matches and their byte offsets do not depend on where the pieces end", async () => {
  const log = "日志\nan Error\nfine\n\x1b[1mer\x1b[0mror 二\nlast error";
  const matches: Match[] = [
    { offset: 7, parts: ["an ", "Error", ""] },
    { offset: 21, parts: ["", "error", " 二"] },
    { offset: 39, parts: ["last ", "error", ""] },
  ];
  for (let limit = 18; limit < 60; limit++) assert.deepEqual(await search(log, "error", limit), matches, `${limit}`);
});

test("what is searched for is text, not a pattern", async () => {
  assert.deepEqual(
    (await search("axb\na.b(\n", "a.b(")).map(({ offset }) => offset),
    [4],
  );
  assert.deepEqual(await search("", "a"), []);
});

test("a search ends at the most that are listed, and a long line is cut round its match", async () => {
  assert.equal((await search("hit\n".repeat(1000), "hit")).length, mostMatches);
  const [long] = await search(`${"a".repeat(200)}hit${"b".repeat(200)}`, "hit");
  assert.deepEqual(long?.parts, [`…${"a".repeat(80)}`, "hit", "b".repeat(160)]);
});

test("blocks hold the whole log, and each begins a line", () => {
  const log = "一 line of output\n".repeat(4000);
  let blocks: LogChunk[] = [];
  for (let read = chunkOf(log, 0, 5000); read.text; read = chunkOf(log, read.next, 5000)) blocks = append(blocks, read);
  assert.equal(blocks.map(({ text }) => text).join(""), log);
  assert.ok(blocks.length > 2 && blocks.every(({ text }) => text.length < 2 * blockBytes));
  for (const { offset, text } of blocks) assert.deepEqual([chunkOf(log, offset, 3).text, text[0]], ["一", "一"]);
});

test("a read from the middle drops its broken first line, unless that is all it has", () => {
  const { text, offset } = wholeLines(chunkOf("first\nsecond\n", 2, 99));
  assert.deepEqual([text, offset], ["second\n", 6]);
  assert.equal(wholeLines(chunkOf("one long line\n", 4, 99)).text, "long line\n");
});
