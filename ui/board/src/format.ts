// Amounts and other people's text, made fit to show.
import { count, t } from "./text";

export const dollars = (usd: number) => (usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`);

export function tokens(n: number): string {
  return t("{0} tokens", n >= 1e6 ? `${(n / 1e6).toFixed(1)}M` : n >= 1e4 ? `${Math.round(n / 1e3)}k` : count(n));
}

/** Dollars where the agent reports them, else tokens. */
export function cost(spent: { costUsd: number | null; tokens: number | null }): string {
  return spent.costUsd ? dollars(spent.costUsd) : spent.tokens ? tokens(spent.tokens) : "";
}

/** A sum over several runs, of which some may have reported only tokens. */
export const spending = (spent: { costUsd: number; tokens: number }) =>
  dotted(spent.costUsd > 0 && dollars(spent.costUsd), spent.tokens > 0 && tokens(spent.tokens));

/** Joins the parts that are there. */
export const dotted = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(" · ");

/** The start of a report as one line, without Markdown's marks. Code stays as it was written. */
export function excerpt(markdown = ""): string {
  // Each piece of code is matched first, so that no mark inside it is seen.
  const inline = (text: string): string =>
    text.replace(
      /`([^`\n]+)`|\*\*([^\s/*](?:.*?[^\s/])?)\*\*|\[([^\]]*)\]\([^)]*\)|\s+/g,
      (_, code?: string, bold?: string, link?: string) => code ?? ((bold ?? link) ? inline(bold ?? link ?? "") : " "),
    );
  return inline(
    markdown
      .replace(/^\s*[-*>]\s+|^\s*```\w*$/gm, "")
      .replace(/^\s*#+\s+(.*?)(?:(\p{L})[.:。])?\s*\n+(?=\S)/gmu, "$1$2 — ")
      .replace(/^\s*#+\s+/gm, ""),
  );
}

/** Writes out the characters that could hide or reorder text. */
export const unmask = (text: string) =>
  text.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}]/gu,
    (mark) => `⟨U+${mark.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`,
  );

export function size(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${units[power]}`;
}

/** How many rows a text takes in a box that is about so many characters wide. */
export const rowsFor = (text: string, width: number) => text.split("\n").length + Math.floor(text.length / width);
