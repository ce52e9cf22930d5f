// A diff as files, lines and the blocks of rows in which they are drawn.
import type { ChangedFile, Diff } from "../generated";

export interface Line {
  kind: "same" | "added" | "removed" | "hunk";
  text: string;
  /** Its numbers in the old and the new file, or 0 where it has none. */
  old: number;
  new: number;
  file: File;
  /** Its place in the file's lines. */
  index: number;
  /** The removed and added lines that stand together with it. */
  change?: Change;
  endsInCR: boolean;
  lacksNewline?: boolean;
}

export interface Change {
  removed: Line[];
  added: Line[];
}

export interface File extends ChangedFile {
  lines: Line[];
  /** Only some lines end in a carriage return, so those are marked. */
  mixedEndings: boolean;
}

/** One line, or side by side the old and the new, of which one may be missing. */
export type Row = readonly [Line] | readonly [Line | undefined, Line | undefined];

/** A file's head, which has no rows, or some of its rows. */
export interface Block {
  file: File;
  rows: Row[];
  key: string;
}

export function filesOf(diff: Diff): File[] {
  const patch = diff.patch.split("\n");
  return diff.files.map((changed) => {
    const file: File = { ...changed, lines: [], mixedEndings: false };
    for (const hunk of changed.hunks ?? []) {
      addHunk(file, patch.slice(hunk.at, hunk.at + 1 + hunk.lines), hunk.old, hunk.new);
    }
    const ended = file.lines.filter((line) => line.kind !== "hunk" && !line.lacksNewline);
    file.mixedEndings = ended.some((line) => line.endsInCR !== ended[0]?.endsInCR);
    return file;
  });
}

const kinds: Record<string, Line["kind"]> = { "+": "added", "-": "removed", "@": "hunk" };

function addHunk(file: File, texts: string[], old: number, now: number) {
  const { lines } = file;
  for (const text of texts) {
    const last = lines.at(-1);
    if (text[0] === "\\") {
      if (last) last.lacksNewline = true;
      continue;
    }
    const kind = kinds[text.charAt(0)] ?? "same";
    const endsInCR = text.endsWith("\r");
    const changed = kind === "added" || kind === "removed";
    const line: Line = {
      kind,
      text: text.slice(kind === "hunk" ? 0 : 1, endsInCR ? -1 : undefined),
      old: kind === "same" || kind === "removed" ? old++ : 0,
      new: kind === "same" || kind === "added" ? now++ : 0,
      file,
      index: lines.length,
      change: changed ? (last?.change ?? { removed: [], added: [] }) : undefined,
      endsInCR,
    };
    if (changed) line.change?.[kind].push(line);
    lines.push(line);
  }
}

export function rowsOf(file: File, sideBySide: boolean): Row[] {
  // A file with one side only would leave half of the pane empty.
  if (!sideBySide || file.status === "added" || file.status === "deleted") return file.lines.map((line) => [line]);
  return file.lines.flatMap((line): Row[] => {
    if (!line.change) return [line.kind === "hunk" ? [line] : [line, line]];
    const { removed, added } = line.change;
    if (line !== (removed[0] ?? added[0])) return [];
    return Array.from({ length: Math.max(removed.length, added.length) }, (_, i) => [removed[i], added[i]]);
  });
}

const blockRows = 16;

export function blocksOf(files: File[], sideBySide: boolean, isFolded: (file: File) => boolean): Block[] {
  const blocks: Block[] = [];
  files.forEach((file, number) => {
    blocks.push({ file, rows: [], key: `${number}` });
    const rows = isFolded(file) ? [] : rowsOf(file, sideBySide);
    for (let from = 0; from < rows.length; from += blockRows) {
      blocks.push({ file, rows: rows.slice(from, from + blockRows), key: `${number} ${from} ${sideBySide}` });
    }
  });
  return blocks;
}

const holds = (row: Row, line: Line) => row[0] === line || row[1] === line;

export const blockOf = (blocks: Block[], line?: Line) =>
  line ? blocks.findIndex(({ file, rows }) => file === line.file && rows.some((row) => holds(row, line))) : -1;

/** The line one row down or up, on the same side if that has one. It passes over heads, and stops at the ends. */
export function neighbour(blocks: Block[], line: Line, by: 1 | -1): Line {
  let block = blockOf(blocks, line);
  let index = blocks[block]?.rows.findIndex((row) => holds(row, line)) ?? 0;
  for (let rows = blocks[block]?.rows; rows; rows = blocks[block]?.rows) {
    index += by;
    const row = rows[index];
    const next = line.kind === "removed" ? (row?.[0] ?? row?.[1]) : (row?.[1] ?? row?.[0]);
    if (next && next.kind !== "hunk") return next;
    if (row) continue;
    block += by;
    index = by > 0 ? -1 : (blocks[block]?.rows.length ?? 0);
  }
  return line;
}

/** The line on the left or right of a row. */
export function across(blocks: Block[], line: Line, side: 0 | 1): Line {
  return blocks[blockOf(blocks, line)]?.rows.find((row) => holds(row, line))?.[side] ?? line;
}

const lockFile =
  /(^|\/)([^/]*\.lock(b|file)?|[^/]*[.-]lock\.(json|ya?ml|hcl)|npm-shrinkwrap\.json|go\.(work\.)?sum|Package\.resolved)$/;

export const isLockFile = (file: ChangedFile) => lockFile.test(file.path);
