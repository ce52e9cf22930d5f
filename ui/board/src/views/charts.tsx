import { useState } from "preact/hooks";
import { dollars, tokens } from "../format";
import type { Day } from "../generated";
import { useQuery } from "../query";
import { t } from "../text";
import { date, span } from "../time";

export type Segment = [kind: "ok" | "bad" | "other" | "due" | "accent", amount: number];

export const sum = (amounts: number[]) => amounts.reduce((a, b) => a + b, 0);

interface BarsProps {
  label: string;
  columns: Segment[][];
  onPoint: (index: number | null) => void;
}

/** Stacked columns. The smallest amount above zero stays visible. */
export function Bars({ label, columns, onPoint }: BarsProps) {
  const most = Math.max(...columns.map((column) => sum(column.map(([, amount]) => amount))));
  const point = (event: PointerEvent) => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    onPoint(Math.min(Math.floor(((event.clientX - left) / width) * columns.length), columns.length - 1));
  };
  return (
    <div class="bars" role="img" aria-label={label} onPointerMove={point} onPointerLeave={() => onPoint(null)}>
      {columns.map((column, index) => (
        <span key={index}>
          {column.map(
            ([kind, amount]) =>
              amount > 0 && <i key={kind} class={kind} style={{ height: `${(amount / most) * 100}%` }} />,
          )}
        </span>
      ))}
    </div>
  );
}

const fewestDays = 14;

/** Outcomes, time and cost for each day. Pointing at a day puts its figures above the bars. */
export function Charts() {
  const month = useQuery("run.stats", {}).data?.days ?? [];
  // A young history is not squeezed into the last few of 30 columns.
  const busy = month.findIndex((day) => day.done + day.failed + day.stopped + day.skipped > 0);
  const all = month.slice(busy < 0 ? -fewestDays : Math.min(busy, month.length - fewestDays));
  const [pointed, setPointed] = useState<number | null>(null);
  const one = pointed === null ? undefined : all[pointed];
  const total = (of: (day: Day) => number, over = one ? [one] : all) => sum(over.map(of));
  const inDollars = total((day) => day.costUsd, all) > 0 || total((day) => day.tokens, all) === 0;
  const spent = (day: Day) => (inDollars ? day.costUsd : day.tokens);
  const chart = (title: string, figure: string, column: (day: Day) => Segment[]) => (
    <figure>
      <figcaption>
        <span class="soft">
          {title} · {one ? date(new Date(`${one.date}T12:00`), "date") : t("{0} days", all.length || fewestDays)}
        </span>
        <strong>{figure}</strong>
      </figcaption>
      <Bars label={`${title}: ${figure}`} columns={all.map(column)} onPoint={setPointed} />
    </figure>
  );
  return (
    <div class="charts" data-testid="charts">
      {chart(
        t("Outcomes"),
        t(
          "{0} done, {1} failed",
          total((day) => day.done),
          total((day) => day.failed),
        ),
        (day) => [
          ["ok", day.done],
          ["other", day.stopped + day.skipped],
          ["bad", day.failed],
        ],
      )}
      {chart(t("Time"), span(total((day) => day.seconds) * 1000), (day) => [["accent", day.seconds]])}
      {chart(t("Cost"), (inDollars ? dollars : tokens)(total(spent)), (day) => [["accent", spent(day)]])}
    </div>
  );
}
