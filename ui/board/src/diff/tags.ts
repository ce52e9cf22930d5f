// What a file's head says besides its name.
import { size, unmask } from "../format";
import type { ChangedFile } from "../generated";
import { type Text, t } from "../text";
import { isLockFile } from "./model";

const modes: Record<string, Text> = {
  "100644": "ordinary file",
  "100755": "executable",
  "120000": "symbolic link",
  "160000": "submodule",
};

const modeWords = (mode: string) => (modes[mode] ? t(modes[mode]) : mode);

export function tagsOf(file: ChangedFile): string[] {
  const { status, oldMode, newMode, oldBytes, newBytes } = file;
  const mode = newMode ?? oldMode ?? "100644";
  const sizes = [oldBytes, newBytes].flatMap((bytes) => (bytes ? size(bytes) : [])).join(" → ");
  return [
    status === "added" && t("new"),
    status === "deleted" && t("deleted"),
    status === "renamed" && t("renamed"),
    oldMode && oldMode !== mode ? `${modeWords(oldMode)} → ${modeWords(mode)}` : mode !== "100644" && modeWords(mode),
    file.binary && (sizes ? t("binary, {0}", sizes) : t("binary")),
    file.omitted && t("too large to show"),
    isLockFile(file) && t("lock file"),
    (status === "added" || status === "deleted") && !file.hunks && !file.binary && !file.omitted && t("empty"),
  ].filter((tag) => typeof tag === "string");
}

/** A name on one line, with nothing in it that could hide or reorder a part. */
export const visible = (path: string) => unmask(path).replaceAll("\n", "␊").replaceAll("\t", "␉");
