// A line as pieces of text, each with its syntax colour and whether it has changed.
import { signal } from "@preact/signals";
import type { Tokens, tokenize } from "./grammars";
import type { Line } from "./model";
import { changedWords } from "./words";

interface Piece {
  text: string;
  colour?: string;
  changed?: boolean;
}

const tokenizer = signal<typeof tokenize | null>(null);

/** The grammars are in the bundle, but are set up on first use, so that the window opens sooner. */
export async function loadGrammars() {
  tokenizer.value = (await import("./grammars")).tokenize;
}

const colours = new Map(
  Object.entries({
    comment: "comment prolog doctype blockquote",
    keyword: "keyword atrule important directive instruction",
    string: "string char regex attr-value code-snippet url scalar",
    value: "number boolean constant symbol property attr-name key variable",
    name: "function function-definition macro decorator annotation selector tag title target",
    type: "class-name builtin type-definition namespace",
    plain: "interpolation script",
  }).flatMap(([colour, types]) => types.split(" ").map((type) => [type, colour])),
);

function spread(tokens: Tokens, lines: Piece[][], colour?: string) {
  if (typeof tokens === "string") {
    tokens.split("\n").forEach((text, index) => {
      if (index > 0) lines.push([]);
      const line = lines.at(-1) ?? [];
      const last = line.at(-1);
      if (last && last.colour === colour) last.text += text;
      else if (text) line.push({ text, colour });
    });
  } else if (Array.isArray(tokens)) {
    for (const token of tokens) spread(token, lines, colour);
  } else {
    const own = [tokens.type, tokens.alias]
      .flat()
      .map((type) => colours.get(type))
      .find(Boolean);
    spread(tokens.content, lines, own === "plain" ? undefined : (own ?? colour));
  }
}

// Some grammars take seconds over a minified line.
const longestLine = 500;
const stretch = 64;

/**
 * Lines are coloured in stretches, since a comment or string may span several. One starts at a hunk or,
 * in a long hunk, at about every 64th line, where possible after a blank one that likely ends a block.
 */
function startsStretch(lines: Line[], index: number): boolean {
  const isBreak = (at: number) => lines[at - 1]?.text === "" && /^\S/.test(lines[at]?.text ?? "");
  if (index >= lines.length || lines[index]?.kind === "hunk") return true;
  const from = index - (index % stretch);
  if (from === 0) return false;
  for (let at = from; at < from + stretch; at++) if (isBreak(at)) return at === index;
  return index === from;
}

const coloured = new WeakMap<Line, Piece[]>();

function colourStretch(line: Line, tokenize: NonNullable<typeof tokenizer.value>) {
  const { lines, path } = line.file;
  let [from, to] = [line.index, line.index + 1];
  while (!startsStretch(lines, from)) from--;
  while (!startsStretch(lines, to)) to++;
  const otherSide = line.kind === "removed" ? "added" : "removed";
  const side = lines
    .slice(from, to)
    .filter((l) => l.kind !== "hunk" && l.kind !== otherSide && l.text.length <= longestLine);
  const pieces: Piece[][] = [[]];
  spread(tokenize(path, side.map(({ text }) => text).join("\n")), pieces);
  side.forEach((l, index) => {
    if (l.kind !== "same" || otherSide === "removed") coloured.set(l, pieces[index] ?? []);
  });
}

export function piecesOf(line: Line): Piece[] {
  if (tokenizer.value && !coloured.has(line) && line.kind !== "hunk" && line.text.length <= longestLine) {
    colourStretch(line, tokenizer.value);
  }
  const pieces = coloured.get(line) ?? [{ text: line.text }];
  const edges = changedWords(line).flat();
  if (edges.length === 0) return pieces;
  const cut: Piece[] = [];
  let at = 0;
  let passed = 0;
  for (let { text, colour } of pieces) {
    while (text) {
      if (edges[passed] === at) passed++;
      const length = Math.min(text.length, (edges[passed] ?? Infinity) - at);
      cut.push({ text: text.slice(0, length), colour, changed: passed % 2 === 1 });
      text = text.slice(length);
      at += length;
    }
  }
  return cut;
}
