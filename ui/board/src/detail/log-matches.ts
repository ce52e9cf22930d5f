// Searches a whole log, a piece at a time.

import type { LogChunk } from "../generated";
import { literally } from "../search";
import { plainText } from "../terminal";
import { bytes } from "./log-blocks";

export const mostMatches = 300;

export interface Match {
  /** Where its line begins in the log. */
  offset: number;
  parts: [before: string, found: string, after: string];
}

/** Finds matches in whole lines that begin at the given offset. */
function* matchesIn(text: string, start: number, pattern: RegExp): Generator<Match> {
  if (!pattern.test(plainText(text))) return;
  let offset = start;
  let counted = 0;
  let position = 0;
  for (const raw of text.split("\n")) {
    const line = plainText(raw);
    const found = pattern.exec(line);
    if (found) {
      offset += bytes(text.slice(counted, position));
      counted = position;
      const end = found.index + found[0].length;
      const before = found.index > 80 ? `…${line.slice(found.index - 80, found.index)}` : line.slice(0, found.index);
      yield { offset, parts: [before, found[0], line.slice(end, end + 160)] };
    }
    position += raw.length + 1;
  }
}

/** Reports the matches so far, and the share of the log that has been read, after each piece. */
export async function searchLog(
  text: string,
  read: (offset: number) => Promise<LogChunk>,
  report: (progress: { matches: Match[]; share: number }) => void,
) {
  const pattern = new RegExp(literally(text), "i");
  const matches: Match[] = [];
  for (let offset = 0, carried = "", share = 0; share < 1; ) {
    const chunk = await read(offset);
    const piece = carried + chunk.text;
    share = chunk.next < chunk.size ? chunk.next / chunk.size : 1;
    const cut = share < 1 ? piece.lastIndexOf("\n") + 1 || piece.length : piece.length;
    for (const match of matchesIn(piece.slice(0, cut), chunk.offset - bytes(carried), pattern)) {
      if (matches.push(match) < mostMatches) continue;
      share = 1;
      break;
    }
    carried = piece.slice(cut);
    offset = chunk.next;
    report({ matches, share });
  }
}
