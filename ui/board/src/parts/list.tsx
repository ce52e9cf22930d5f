// A list of any length: only the rows in sight are drawn, and only those near them fetched.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useState } from "preact/hooks";
import type { ReplyOf, RequestOf } from "../bridge";
import { useQuery } from "../query";
import { Pending } from "./empty";
import { useVirtualizer } from "./virtual";

const rowHeight = 52;
const pageSize = 20;
// WebKit cannot lay out anything taller than 2^25 px.
const mostRows = 500_000;

type Listing = "task.rows" | "run.list" | "queue.list";

/** Asks for the pages around the first row in sight. */
export function usePages<N extends Listing, Row>(name: N, query: RequestOf<N>, rowsOf: (reply: ReplyOf<N>) => Row[]) {
  const filter = JSON.stringify(query);
  const [place, setPlace] = useState({ filter, page: 0 });
  const page = place.filter === filter ? place.page : 0;
  const limit = Math.ceil(innerHeight / rowHeight) + 3 * pageSize;
  const asked = { ...query, offset: Math.max(page - 1, 0) * pageSize, limit };
  const { data, error, request } = useQuery(name, asked);
  return {
    data,
    error,
    filter,
    total: data?.total ?? 0,
    rows: data ? rowsOf(data) : [],
    offset: request?.offset ?? 0,
    busy: JSON.stringify(request) !== JSON.stringify(asked),
    showFrom(index: number) {
      const next = Math.floor(index / pageSize);
      if (next !== page) setPlace({ filter, page: next });
    },
  };
}

interface Props<Row> {
  label: string;
  pages: ReturnType<typeof usePages<Listing, Row>>;
  empty: ComponentChildren;
  idOf: (row: Row) => string;
  isOpen: (row: Row) => boolean;
  onOpen: (row: Row, byKey?: boolean) => void;
  /** Makes it a list of which several rows can be ticked. */
  ticks?: { has: (row: Row) => boolean; toggle: (row: Row, extend: boolean) => void; all: () => void };
  children: (row: Row, index: number) => ComponentChildren;
}

export function List<Row>(props: Props<Row>) {
  const { data, error, total } = props.pages;
  if (!data) return <Pending error={error} />;
  return total === 0 ? props.empty : <Rows {...props} />;
}

function Rows<Row>({ label, pages, idOf, isOpen, onOpen, ticks, children }: Props<Row>) {
  const { rows, offset, filter } = pages;
  const total = Math.min(pages.total, mostRows);
  const { ref, virtual } = useVirtualizer({ count: total, estimateSize: () => rowHeight });
  const items = virtual.getVirtualItems();
  const id = useId();
  const found = rows.findIndex(isOpen);
  const open = rows[found];
  const current = found < 0 ? -1 : offset + found;
  // The row that a key has moved to. It opens as soon as it has been fetched.
  const [wanted, setWanted] = useState<number | null>(null);

  useLayoutEffect(() => pages.showFrom(items[0]?.index ?? 0));
  useLayoutEffect(() => ref.current?.scrollTo(0, 0), [filter]);
  useLayoutEffect(() => {
    const row = wanted === null ? undefined : rows[wanted - offset];
    if (!row) return;
    setWanted(null);
    onOpen(row, true);
  });

  const keyDown = (event: KeyboardEvent) => {
    const { key } = event;
    const from = wanted ?? (current < 0 ? (virtual.range?.startIndex ?? 0) - 1 : current);
    const screen = Math.floor((ref.current?.clientHeight ?? 0) / rowHeight);
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: screen, PageUp: -screen, Home: -total, End: total };
    if (key in moves) {
      const index = Math.max(0, Math.min(from + moves[key as keyof typeof moves], total - 1));
      virtual.scrollToIndex(index);
      setWanted(index);
    } else if (ticks && (key === " " || key.toLowerCase() === "x") && open) {
      ticks.toggle(open, event.shiftKey);
    } else if (ticks && key === "a" && (event.ctrlKey || event.metaKey)) {
      ticks.all();
    } else if (key === "Enter") {
      document.querySelector<HTMLElement>(".detail [role=tab][aria-selected=true]")?.focus();
    } else {
      return;
    }
    event.preventDefault();
  };

  const click = (event: MouseEvent) => {
    const target = event.target as Element;
    const index = Number(target.closest<HTMLElement>("[data-index]")?.dataset.index);
    const row = rows[index - offset];
    if (!row) return;
    const ticking = target.closest(".tick") || event.shiftKey || event.ctrlKey || event.metaKey;
    if (ticks && ticking) ticks.toggle(row, event.shiftKey);
    else onOpen(row);
  };

  return (
    <div
      ref={ref}
      class="list"
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-busy={pages.busy}
      aria-multiselectable={ticks !== undefined}
      aria-activedescendant={items.some((item) => item.index === current) ? `${id}-${current}` : undefined}
      onKeyDown={keyDown}
      onClick={click}
    >
      <div style={{ height: `${virtual.getTotalSize()}px` }}>
        {items.map(({ index, start }) => {
          const row = rows[index - offset];
          const style = { top: `${start}px` };
          if (!row) return <div key={index} class="row unfetched" style={style} />;
          return (
            <div
              key={index}
              id={`${id}-${index}`}
              class="row"
              role="option"
              tabIndex={-1}
              style={style}
              aria-selected={ticks ? ticks.has(row) : index === current}
              aria-current={index === current}
              aria-posinset={index + 1}
              aria-setsize={total}
              data-index={index}
              data-testid={idOf(row)}
              onFocus={() => ref.current?.focus({ preventScroll: true })}
            >
              {children(row, index)}
            </div>
          );
        })}
      </div>
    </div>
  );
}
