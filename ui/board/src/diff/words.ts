// Which words of a changed line differ from the line that it replaces.
import { diffArrays } from "diff";
import type { Line } from "./model";

export type Range = readonly [from: number, to: number];

const longestLine = 1000;
const mostCandidates = 24;

const wordsOf = (text: string) => text.match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}_])+|\s+|./gsu) ?? [];

const vocabularies = new WeakMap<Line, Set<string>>();

function vocabulary(line: Line): Set<string> {
  const words =
    vocabularies.get(line) ?? new Set(wordsOf(line.text.slice(0, longestLine)).filter((word) => word.trim()));
  vocabularies.set(line, words);
  return words;
}

/** The share of their words that two lines have in common. */
function likeness(one: Line, other: Line): number {
  const [a, b] = [vocabulary(one), vocabulary(other)];
  return [...a].filter((word) => b.has(word)).length / Math.max(a.size, b.size, 1);
}

function likest(line: Line, among: Line[]): Line | undefined {
  const scores = among.map((other) => likeness(line, other));
  return among[scores.indexOf(Math.max(...scores))];
}

function partnerOf(line: Line): Line | undefined {
  if (!line.change) return;
  const { removed, added } = line.change;
  const [own, others] = line.kind === "added" ? [added, removed] : [removed, added];
  if (own.length === others.length || Math.max(own.length, others.length) > mostCandidates) {
    return others[line.index - (own[0]?.index ?? 0)];
  }
  const partner = likest(line, others);
  return partner && likest(partner, own) === line ? partner : undefined;
}

/** Nothing is marked in a line that was mostly rewritten, where marks would only be noise. */
export function changedWords(line: Line): Range[] {
  const partner = partnerOf(line);
  if (!partner || Math.max(line.text.length, partner.text.length) > longestLine) return [];
  const [old, now] = line.kind === "added" ? [partner, line] : [line, partner];
  const ranges: Range[] = [];
  let at = 0;
  let common = 0;
  for (const part of diffArrays(wordsOf(old.text), wordsOf(now.text), { maxEditLength: 60 }) ?? []) {
    const text = part.value.join("");
    if (line === now ? part.removed : part.added) continue;
    const last = ranges.at(-1);
    if (!part.added && !part.removed) common += text.trim().length;
    else if (last && !line.text.slice(last[1], at).trim()) ranges[ranges.length - 1] = [last[0], at + text.length];
    else ranges.push([at, at + text.length]);
    at += text.length;
  }
  return common * 3 >= Math.min(old.text.trim().length, now.text.trim().length) ? ranges : [];
}
