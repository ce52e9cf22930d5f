import { useState } from "preact/hooks";
import { dollars, dotted, tokens } from "../format";
import type { RunQuery } from "../generated";
import { useQuery } from "../query";
import { t } from "../text";
import { date, now, span } from "../time";
import { Bars, type Segment } from "./bars";
import { columnsOf, type Sum, sumOf } from "./period";

function datesWords({ first, last }: Sum): string {
  const thisYear = first.startsWith(String(new Date(now.value).getFullYear()));
  const words = (day: string) => date(new Date(`${day}T12:00`), thisYear ? "date" : "year");
  return first === last ? words(first) : `${words(first)} – ${words(last)}`;
}

const runsIn = (sum: Sum) => sum.done + sum.failed + sum.stopped + sum.skipped;

/** Outcomes, time and cost of what the filter lists. Pointing at a column puts its figures above the bars. */
export function Charts({ query, listed }: { query: RunQuery; listed?: number }) {
  const { data, request } = useQuery("run.figures", query);
  const [pointed, setPointed] = useState<number | null>(null);
  if (!data?.days.length) return null;
  const columns = columnsOf(data.days);
  const all = sumOf(data.days);
  const shown = (pointed !== null && columns[pointed]) || all;
  const current = JSON.stringify(request) === JSON.stringify(query);
  const chart = (id: string, title: string, figure: string, column: (sum: Sum) => Segment[]) => (
    <figure data-testid={`chart-${id}`}>
      <figcaption>
        <span class="soft">{title}</span>
        <strong title={figure}>{figure}</strong>
      </figcaption>
      <Bars label={`${title}: ${figure}`} columns={columns.map(column)} onPoint={setPointed} />
    </figure>
  );
  return (
    <div class="figures" data-testid="charts" aria-busy={!current}>
      <div class="charts">
        {chart(
          "outcomes",
          t("Outcomes"),
          t("{0} done, {1} failed", shown.done - shown.doubtful, shown.failed),
          (sum) => [
            ["ok", sum.done - sum.doubtful],
            ["warn", sum.doubtful],
            ["other", sum.stopped + sum.skipped],
            ["bad", sum.failed],
          ],
        )}
        {chart("time", t("Time"), span(shown.seconds * 1000), (sum) => [["accent", sum.seconds]])}
        {(all.costUsd > 0 || all.tokens === 0) &&
          chart("cost", t("Cost"), dollars(shown.costUsd), (sum) => [["accent", sum.costUsd]])}
        {all.tokens > 0 && chart("tokens", t("Tokens"), tokens(shown.tokens), (sum) => [["accent", sum.tokens]])}
      </div>
      <small data-testid="charts-note">
        {dotted(
          datesWords(shown),
          shown.doubtful > 0 && t("{0} unconfirmed or denied something", shown.doubtful),
          shown.stopped > 0 && t("{0} stopped", shown.stopped),
          shown.skipped > 0 && t("{0} skipped", shown.skipped),
          shown === all && current && runsIn(all) > (listed ?? Infinity) && t("with runs that are no longer kept"),
        )}
      </small>
    </div>
  );
}
