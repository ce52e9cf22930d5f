// A log as blocks of whole lines.
import type { LogChunk } from "../generated";

export const blockBytes = 16 << 10;

export const bytes = (text: string) => new TextEncoder().encode(text).length;

/** Adds output so that no line, and so no colour code, is split between two blocks. */
export function append(blocks: LogChunk[], chunk: LogChunk): LogChunk[] {
  const last = blocks.at(-1);
  if (!last) return [chunk];
  const before = blocks.slice(0, -1);
  if (last.text.length < blockBytes || !chunk.text) {
    return [...before, { ...chunk, offset: last.offset, text: last.text + chunk.text }];
  }
  const [head, tail] = splitFirstLine(chunk);
  return [...before, { ...last, text: last.text + head }, tail];
}

function splitFirstLine(chunk: LogChunk): [string, LogChunk] {
  const head = chunk.text.slice(0, chunk.text.indexOf("\n") + 1);
  const offset = Math.min(chunk.offset + bytes(head), chunk.next);
  return [head, { ...chunk, offset, text: chunk.text.slice(head.length) }];
}

/** A read from the middle of a log begins in the middle of a line. */
export const wholeLines = (chunk: LogChunk) =>
  chunk.offset > 0 && /\n./s.test(chunk.text) ? splitFirstLine(chunk)[1] : chunk;
