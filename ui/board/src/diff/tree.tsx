import { ChevronRight, type LucideIcon, SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-preact";
import { useId, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { useVirtualizer } from "../parts/virtual";
import { flipped } from "../sets";
import { t } from "../text";
import { Flag } from "./head";
import type { File } from "./model";
import { outline, type TreeRow } from "./outline";
import { visible } from "./tags";

const marks: Record<string, [LucideIcon, tone: string]> = {
  added: [SquarePlus, "ok"],
  deleted: [SquareMinus, "bad"],
  renamed: [SquareArrowRight, "accent"],
};

interface Props {
  files: File[];
  current?: File;
  flagged?: ReadonlySet<string>;
  onOpen: (file: File) => void;
}

export function Tree({ files, current, flagged, onOpen }: Props) {
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => outline(files, closed), [files, closed]);
  const { ref, virtual } = useVirtualizer({
    count: rows.length,
    estimateSize: () => 26,
    paddingStart: 6,
    paddingEnd: 6,
  });
  const items = virtual.getVirtualItems();
  const id = useId();
  const active = current ? rows.findIndex((row) => row.file === current) : -1;
  useLayoutEffect(() => {
    if (active >= 0 && ref.current?.offsetParent) virtual.scrollToIndex(active);
  }, [current]);

  const open = ({ file, path }: TreeRow) => {
    if (file) onOpen(file);
    else setClosed(flipped(closed, path));
  };
  const keyDown = (event: KeyboardEvent) => {
    const ahead = { ArrowDown: rows.slice(active + 1), ArrowUp: rows.slice(0, Math.max(active, 0)).reverse() }[
      event.key
    ];
    if (!ahead) return;
    event.preventDefault();
    const next = ahead.find((row) => row.file);
    if (next) open(next);
  };
  const click = (event: MouseEvent) => {
    const row = rows[Number((event.target as Element).closest<HTMLElement>("[data-index]")?.dataset.index)];
    if (row) open(row);
  };
  return (
    <div
      ref={ref}
      class="diff-tree"
      role="tree"
      tabIndex={0}
      aria-label={t("Changed files")}
      aria-activedescendant={items.some((item) => item.index === active) ? `${id}-${active}` : undefined}
      data-testid="diff-tree"
      onKeyDown={keyDown}
      onClick={click}
    >
      <div style={{ height: `${virtual.getTotalSize()}px` }}>
        {items.map(({ index, start }) => {
          const { name, path, depth, file } = rows[index] as TreeRow;
          const [Icon, tone] = file ? (marks[file.status ?? ""] ?? [SquareDot, "soft"]) : [ChevronRight, "soft"];
          return (
            <div
              key={path}
              id={`${id}-${index}`}
              role="treeitem"
              tabIndex={-1}
              title={visible(path)}
              aria-level={depth + 1}
              aria-selected={index === active}
              aria-expanded={file ? undefined : !closed.has(path)}
              data-index={index}
              style={{ top: `${start}px`, paddingLeft: `${6 + Math.min(depth, 8) * 10}px` }}
              onFocus={() => ref.current?.focus({ preventScroll: true })}
            >
              <Icon data-tone={tone} />
              <span>{visible(name)}</span>
              {flagged?.has(path) && <Flag />}
            </div>
          );
        })}
      </div>
    </div>
  );
}
