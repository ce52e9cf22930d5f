// A diff of any size: only the blocks in sight are drawn, and only their lines coloured.

import { defaultRangeExtractor, type Range, type VirtualItem } from "@tanstack/virtual-core";
import { Columns2, FolderTree } from "lucide-preact";
import type { ComponentChildren, Ref } from "preact";
import { useCallback, useImperativeHandle, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Diff } from "../generated";
import { Button } from "../parts/button";
import { Note } from "../parts/note";
import { useVirtualizer } from "../parts/virtual";
import { save, saved } from "../saved";
import { flipped } from "../sets";
import { t } from "../text";
import { loadGrammars } from "./colour";
import { Counts, Head } from "./head";
import { useKeys } from "./keys";
import { Rows } from "./lines";
import { across, type Block, blockOf, blocksOf, type File, filesOf, isLockFile, type Line, neighbour } from "./model";
import { Tree } from "./tree";

// As in diff.css.
const headHeight = 34;
const lineHeight = 20;

export interface DiffControls {
  focus(): void;
  /** Scrolls to a file, or to the first of its lines that matches. */
  show(path: string, matches?: (line: Line) => boolean): void;
}

interface Props {
  /** Until it has come, only what is above it is shown. */
  diff?: Diff;
  id: string;
  controls?: Ref<DiffControls>;
  /** These scroll with the files. */
  above?: ComponentChildren;
  below?: ComponentChildren;
  tools?: ComponentChildren;
  flagged?: ReadonlySet<string>;
  onComment?: (line: Line) => void;
  under?: (line: Line) => ComponentChildren;
}

export function DiffView({ diff, id, controls, above, below, tools, flagged, onComment, under }: Props) {
  const { sideBySide } = saved.value;
  const files = useMemo(() => (diff ? filesOf(diff) : []), [diff]);
  const [toggled, setToggled] = useState<ReadonlySet<string>>(new Set());
  const isFolded = (file: File) => isLockFile(file) !== toggled.has(file.path);
  const blocks = useMemo(() => blocksOf(files, sideBySide, isFolded), [files, sideBySide, toggled]);
  const [cursor, setCursor] = useState<Line>();
  const cursorBlock = useMemo(() => blockOf(blocks, cursor), [blocks, cursor]);
  const [treeShown, setTreeShown] = useState<boolean>();
  useLayoutEffect(() => void loadGrammars(), []);

  // Item 0 is what lies above, and item n is block n - 1. The cursor's stays drawn, since it may hold a comment's field.
  const { ref, virtual } = useVirtualizer({
    count: blocks.length + 1,
    overscan: 1,
    getItemKey: useCallback((item: number) => blocks[item - 1]?.key ?? "above", [blocks]),
    estimateSize: (item) => (blocks[item - 1]?.rows.length ?? 8) * lineHeight || headHeight,
    rangeExtractor: useCallback(
      (range: Range) => [...new Set([0, cursorBlock + 1, ...defaultRangeExtractor(range)])].sort((a, b) => a - b),
      [cursorBlock],
    ),
  });
  const items = virtual.getVirtualItems();
  const spans = useMemo(() => spansOf(blocks), [blocks]);
  const startOf = (item: number) => virtual.measurementsCache[item]?.start ?? virtual.getTotalSize();

  // The last files cannot reach the top, so one that was gone to is the current one until the user scrolls.
  const [target, setTarget] = useState<{ file: File; line?: Line; centre?: boolean }>();
  const atTop = blocks[(virtual.range?.startIndex ?? 0) - 1]?.file;
  const current = target?.file ?? atTop;
  useLayoutEffect(() => {
    if (target?.line) {
      ref.current?.querySelector("[data-cursor]")?.scrollIntoView({ block: target.centre ? "center" : "nearest" });
    } else if (target) {
      virtual.scrollToIndex(spans.get(target.file)?.[0] ?? 0, { align: "start" });
    }
  }, [target]);

  const goTo = (file?: File, line?: Line, centre?: boolean) => {
    if (!file) return;
    setCursor(line);
    setTarget({ file, line, centre });
  };
  const fold = (file?: File) => {
    if (!file) return;
    setToggled(flipped(toggled, file.path));
    if (file === atTop) goTo(file);
  };
  const focus = () => ref.current?.focus({ preventScroll: true });
  useImperativeHandle(controls ?? null, () => ({
    focus,
    show(path, matches) {
      const file = files.find((file) => file.path === path || file.from === path);
      if (file && isFolded(file)) fold(file);
      goTo(file, matches && file?.lines.find(matches), true);
    },
  }));

  const lineAt = (element?: Element | null) => {
    const block = blocks[Number(element?.closest<HTMLElement>("[data-index]")?.dataset.index) - 1];
    const line = block?.file.lines[Number(element?.closest<HTMLElement>("[data-line]")?.dataset.line)];
    return line?.kind === "hunk" ? undefined : line;
  };
  /** The cursor's line if it is in sight, or else the first changed one that is, or comes next. */
  const lineInSight = () => {
    const { top = 0, bottom = 0 } = ref.current?.getBoundingClientRect() ?? {};
    const place = (element: Element) => element.getBoundingClientRect();
    const marked = ref.current?.querySelector("[data-cursor]");
    if (marked && place(marked).bottom > top && place(marked).top < bottom) return cursor;
    const ahead = [...(ref.current?.querySelectorAll(".line.added, .line.removed") ?? [])]
      .filter((element) => place(element).top >= top + headHeight)
      .map(lineAt);
    return ahead.find((line) => line?.file === current) ?? ahead[0] ?? blocks.find((b) => b.rows[0])?.file.lines[1];
  };
  const move = (step: (line: Line) => Line) => {
    const from = lineInSight();
    const line = from && from === cursor ? step(from) : from;
    goTo(line?.file, line);
  };
  const comment = (line?: Line) => {
    if (!line || !onComment) return;
    goTo(line.file, line);
    onComment(line);
  };
  const turnFile = (by: number) => {
    const index = (current ? files.indexOf(current) : -1) + by;
    if (index >= 0) return goTo(files[index]);
    setTarget(undefined);
    virtual.scrollToOffset(0);
  };
  const turnPage = (by: number) => {
    setTarget(undefined);
    virtual.scrollToOffset((ref.current?.scrollTop ?? 0) + by * ((ref.current?.clientHeight ?? 0) - 3 * headHeight));
  };
  const switchSides = () => {
    save({ sideBySide: !sideBySide });
    if (atTop) goTo(atTop);
  };
  const switchTree = () =>
    setTreeShown(!ref.current?.parentElement?.querySelector<HTMLElement>("[role=tree]")?.offsetParent);

  useKeys((event) => {
    const inside = event.target === ref.current;
    return {
      "]": () => turnFile(1),
      "[": () => turnFile(-1),
      " ": (event.target as Element).closest("button, summary") ? undefined : () => turnPage(event.shiftKey ? -1 : 1),
      x: () => fold(current ?? files[0]),
      s: switchSides,
      t: switchTree,
      c: onComment && (() => comment(lineInSight())),
      ArrowDown: inside ? () => move((line) => neighbour(blocks, line, 1)) : undefined,
      ArrowUp: inside ? () => move((line) => neighbour(blocks, line, -1)) : undefined,
      ArrowLeft: inside ? () => move((line) => across(blocks, line, 0)) : undefined,
      ArrowRight: inside ? () => move((line) => across(blocks, line, 1)) : undefined,
    }[event.key];
  });
  const click = (event: MouseEvent) => {
    const element = event.target as Element;
    const line = lineAt(element);
    if (line && onComment && element.matches("i, b")) comment(line);
    else if (line && getSelection()?.isCollapsed) setCursor(line);
  };

  const sum = (side: "added" | "removed") => files.reduce((lines, file) => lines + file[side], 0);
  return (
    <div
      class="diff"
      data-tree={treeShown ?? (files.length > 1 ? "auto" : false)}
      data-comments={!!onComment}
      data-sides={sideBySide ? 2 : 1}
    >
      {/* biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useSemanticElements: useKeys has its keys */}
      <div
        ref={ref}
        class="diff-scroll"
        role="region"
        aria-label={t("Changes")}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what can take the focus
        tabIndex={0}
        data-testid={id}
        onClick={click}
        onWheel={() => setTarget(undefined)}
        onPointerDown={() => setTarget(undefined)}
      >
        <div class="diff-files" style={{ height: `${virtual.getTotalSize()}px` }}>
          <div ref={virtual.measureElement} data-index={0}>
            {above}
            {diff && (
              <div class="diff-tools">
                <strong>{t("{0} {file|files}", files.length)}</strong>
                <Counts added={sum("added")} removed={sum("removed")} />
                <span class="spacer" />
                {tools}
                <Button
                  id="side-by-side"
                  look="icon"
                  icon={Columns2}
                  label={`${t("Side by side")} (S)`}
                  pressed={sideBySide}
                  onClick={switchSides}
                />
                <Button
                  id="file-tree"
                  look="icon"
                  icon={FolderTree}
                  label={`${t("File tree")} (T)`}
                  onClick={switchTree}
                />
              </div>
            )}
            {diff?.truncated && (
              <Note tone="warn">{t("Some files are too large to show. They are listed without their lines.")}</Note>
            )}
          </div>
          {[...byFile(items, blocks)].map(([file, drawn]) => {
            const [head, end] = spans.get(file) ?? [0, 0];
            const top = startOf(head);
            return (
              <div key={file.path} class="file" style={{ top: `${top}px`, height: `${startOf(end) - top}px` }}>
                <Head
                  file={file}
                  folded={isFolded(file)}
                  flagged={!!flagged?.has(file.path)}
                  onFold={() => fold(file)}
                />
                {drawn.map(({ key, index, start }) => (
                  <div key={key} ref={virtual.measureElement} data-index={index} style={{ top: `${start - top}px` }}>
                    <Rows
                      block={blocks[index - 1] as Block}
                      cursor={index - 1 === cursorBlock ? cursor : undefined}
                      under={under}
                    />
                  </div>
                ))}
              </div>
            );
          })}
        </div>
        {below}
      </div>
      {files.length > 0 && <Tree files={files} current={current} flagged={flagged} onOpen={goTo} />}
    </div>
  );
}

/** For each file, the item of its head and the one after its last. */
function spansOf(blocks: Block[]) {
  const spans = new Map<File, [head: number, end: number]>();
  blocks.forEach(({ file }, index) => {
    spans.set(file, [spans.get(file)?.[0] ?? index + 1, index + 2]);
  });
  return spans;
}

/** The files that have an item in sight, each with those that hold rows. */
function byFile(items: VirtualItem[], blocks: Block[]) {
  const groups = new Map<File, VirtualItem[]>();
  for (const item of items) {
    const block = blocks[item.index - 1];
    if (block) groups.set(block.file, [...(groups.get(block.file) ?? []), ...(block.rows.length > 0 ? [item] : [])]);
  }
  return groups;
}
