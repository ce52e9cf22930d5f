import { ChevronRight, TriangleAlert } from "lucide-preact";
import { count, t } from "../text";
import type { File } from "./model";
import { folderOf } from "./outline";
import { tagsOf, visible } from "./tags";

export function Counts({ added, removed }: { added: number; removed: number }) {
  return (
    <span class="counts">
      {added > 0 && <span data-tone="ok">+{count(added)}</span>}
      {removed > 0 && <span data-tone="bad">−{count(removed)}</span>}
    </span>
  );
}

export const Flag = () => <TriangleAlert data-tone="warn" role="img" aria-label={t("Has a warning")} />;

interface Props {
  file: File;
  folded: boolean;
  flagged: boolean;
  onFold: () => void;
}

export function Head({ file, folded, flagged, onFold }: Props) {
  const path = visible(file.path);
  const from = file.from && `${visible(file.from)} → `;
  const foldable = file.lines.length > 0;
  return (
    <button
      type="button"
      class="file-head"
      tabIndex={-1}
      aria-expanded={foldable ? !folded : undefined}
      title={(from ?? "") + path}
      onClick={onFold}
    >
      <ChevronRight />
      <code>
        <span>
          {from}
          {folderOf(path)}
        </span>
        <b>{path.slice(folderOf(path).length)}</b>
      </code>
      {flagged && <Flag />}
      {tagsOf(file).map((tag) => (
        <span key={tag} class="tag">
          {tag}
        </span>
      ))}
      <Counts added={file.added} removed={file.removed} />
    </button>
  );
}
