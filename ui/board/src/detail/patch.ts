// Takes git's patch apart.

const escapes: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** The path in "a/PATH b/PATH". Git quotes both halves if it has odd characters. */
function pathOf(header: string): string {
  const name = header.slice((header.length + 1) / 2);
  if (!name.startsWith('"')) return name.slice(2);
  return name
    .slice(3, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (escapes[code] ?? code),
    );
}

/** Each file's changed lines, by its path. A file that became a link has two parts, and a binary one has none. */
export function hunksByPath(patch: string): Map<string, string> {
  const hunks = new Map<string, string>();
  for (const part of `\n${patch}`.replace(/\n$/, "").split("\ndiff --git ")) {
    const start = part.indexOf("\n@@");
    if (start < 0) continue;
    const path = pathOf(part.slice(0, part.indexOf("\n")));
    hunks.set(path, hunks.has(path) ? hunks.get(path) + part.slice(start) : part.slice(start + 1));
  }
  return hunks;
}
