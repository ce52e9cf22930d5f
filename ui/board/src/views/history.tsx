import { History, SearchX } from "lucide-preact";
import { cost, dotted } from "../format";
import type { Run } from "../generated";
import { Button } from "../parts/button";
import { SearchBox } from "../parts/controls";
import { Empty } from "../parts/empty";
import { List, usePages } from "../parts/list";
import { ListHead } from "../parts/list-head";
import { lookOf, Mark, Title, Words } from "../parts/outcome";
import { useQuery } from "../query";
import { gist, runTime, took } from "../runs";
import { select, selection } from "../state";
import { t } from "../text";
import { near } from "../time";
import { Charts } from "./charts";
import { Costs } from "./costs";
import { Filters, filter, narrow, runQuery, showEverything } from "./history-filter";

export function HistoryView() {
  const query = runQuery();
  const pages = usePages("run.list", query, (page) => page.runs);
  return (
    <>
      <ListHead title={t("History")} total={pages.data?.total}>
        <SearchBox
          id="search"
          label={t("Search by task")}
          value={filter.value.text}
          onChange={(text) => narrow({ text })}
        />
      </ListHead>
      <Filters />
      {!selection.value && <Charts query={query} listed={pages.busy ? undefined : pages.total} />}
      {!selection.value && !pages.error && <Costs query={query} onNarrow={narrow} />}
      <List
        label={t("History")}
        pages={pages}
        empty={<NoRuns />}
        idOf={(run) => `run-${run.id}`}
        isOpen={(run) => run.id === selection.value?.run}
        onOpen={(run) => select({ task: run.task, run: run.id })}
      >
        {(run) => <RunRow run={run} title={run.title || run.task} time={near(runTime(run))} />}
      </List>
    </>
  );
}

function NoRuns() {
  const any = useQuery("run.list", { limit: 1 }).data;
  if (!any) return null;
  if (any.total === 0) {
    return (
      <Empty
        icon={History}
        title={t("No runs yet")}
        text={t("Every run is recorded here, even one that was skipped.")}
      />
    );
  }
  return (
    <Empty icon={SearchX} title={t("Nothing matches")}>
      <Button id="show-everything" label={t("Clear the search and filter")} onClick={showEverything} />
    </Empty>
  );
}

export function RunRow({ run, title, time }: { run: Run; title: string; time: string }) {
  const look = lookOf(run);
  const said = gist(run);
  return (
    <>
      <Mark look={look} />
      <span class="lines">
        <Title text={title} unread={run.unread} />
        <span class="sub">
          <Words look={look} />
          {said && ` · ${said}`}
        </span>
      </span>
      <span class="cell roomy">{dotted(cost(run), took(run))}</span>
      <span class="cell time">{time}</span>
    </>
  );
}
