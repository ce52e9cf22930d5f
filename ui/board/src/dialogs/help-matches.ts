// Finding words in the manual.
import { literally } from "../search";

/** A heading, paragraph, list item, table row or example, as it reads. */
export interface Passage {
  text: string;
  isHeading: boolean;
}

export interface Match {
  page: string;
  /** Which of the page's blocks it is. */
  index: number;
  heading: string;
  excerpt: string;
}

/** Splits text so that the odd pieces are the words. */
export const splitAtWords = (text: string, words: string[]) =>
  words.length === 0 ? [text] : text.split(new RegExp(`(${words.map(literally).join("|")})`, "i"));

/** The blocks that have all the words. Headings come first, then blocks that begin with them, as a field's row does. */
export function matchesOf(pages: Map<string, Passage[]>, words: string[]): Match[] {
  const found: (Match & { rank: number })[] = [];
  for (const [page, blocks] of words.length > 0 ? pages : []) {
    let heading = "";
    blocks.forEach(({ text, isHeading }, index) => {
      if (isHeading) heading = text;
      const lower = text.toLowerCase();
      if (!words.every((word) => lower.includes(word))) return;
      const together = lower.indexOf(words.join(" "));
      const at = together >= 0 ? together : lower.indexOf(words[0] ?? "");
      const start = at > 30 ? text.lastIndexOf(" ", at - 15) + 1 : 0;
      const excerpt = (start > 0 ? "…" : "") + text.slice(start, at + 100);
      found.push({ page, index, heading, excerpt, rank: isHeading ? 0 : together === 0 ? 1 : together > 0 ? 2 : 3 });
    });
  }
  return found.sort((a, b) => a.rank - b.rank);
}

/** What a link calls a heading. */
export const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
