// The files of a diff as the rows of a tree.
import type { File } from "./model";

export interface TreeRow {
  name: string;
  /** A folder's ends in a slash. */
  path: string;
  depth: number;
  file?: File;
}

/** Keeps the diff's order. A folder that holds only another shares its row. */
export function outline(files: File[], closed: ReadonlySet<string>, prefix = "", depth = 0): TreeRow[] {
  const groups = new Map<string, File[]>();
  for (const file of files) {
    const path = file.path.slice(0, file.path.indexOf("/", prefix.length) + 1 || undefined);
    const group = groups.get(path) ?? [];
    group.push(file);
    groups.set(path, group);
  }
  return [...groups].flatMap(([start, inside]) => {
    if (!start.endsWith("/")) return { name: start.slice(prefix.length), path: start, depth, file: inside[0] };
    const path = commonFolder(inside);
    const below = closed.has(path) ? [] : outline(inside, closed, path, depth + 1);
    return [{ name: path.slice(prefix.length, -1), path, depth }, ...below];
  });
}

export const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);

function commonFolder(files: File[]): string {
  let folder = folderOf(files[0]?.path ?? "");
  for (const { path } of files) while (!path.startsWith(folder)) folder = folderOf(folder.slice(0, -1));
  return folder;
}
