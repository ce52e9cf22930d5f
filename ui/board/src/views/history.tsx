import { signal } from "@preact/signals";
import { History, SearchX } from "lucide-preact";
import { cost, dotted } from "../format";
import type { Run, RunQuery, State } from "../generated";
import { type Option, SearchBox, Select, setter } from "../parts/controls";
import { Empty } from "../parts/empty";
import { List, usePages } from "../parts/list";
import { ListHead } from "../parts/list-head";
import { lookOf, Mark, Title, Words } from "../parts/outcome";
import { gist, runTime, stateWords, took } from "../runs";
import { select, selection } from "../state";
import { t } from "../text";
import { near } from "../time";
import { Charts } from "./charts";

type Filter = State | "all" | "unread";

const states: State[] = ["done", "failed", "stopped", "skipped", "running", "pending"];

const filters = (): Option<Filter>[] => [
  ["all", t("All runs")],
  ["unread", t("Unread")],
  ...states.map((state) => [state, stateWords(state)] as const),
];

const search = signal("");
const filter = signal<Filter>("all");

export function HistoryView() {
  const query: RunQuery = { text: search.value.trim() };
  if (filter.value === "unread") query.unread = true;
  else if (filter.value !== "all") query.state = filter.value;
  const pages = usePages("run.list", query, (page) => page.runs);
  const filtered = search.value !== "" || filter.value !== "all";
  return (
    <>
      <ListHead title={t("History")} total={pages.data?.total}>
        <SearchBox id="search" label={t("Search by task")} value={search.value} onChange={setter(search)} />
        <Select id="filter" label={t("Show")} value={filter.value} options={filters()} onChange={setter(filter)} />
      </ListHead>
      {!selection.value && <Charts />}
      <List
        label={t("History")}
        pages={pages}
        empty={
          filtered ? (
            <Empty icon={SearchX} title={t("Nothing matches")} />
          ) : (
            <Empty
              icon={History}
              title={t("No runs yet")}
              text={t("Every run is recorded here, even one that was skipped.")}
            />
          )
        }
        idOf={(run) => `run-${run.id}`}
        isOpen={(run) => run.id === selection.value?.run}
        onOpen={(run) => select({ task: run.task, run: run.id })}
      >
        {(run) => <RunRow run={run} title={run.title || run.task} time={near(runTime(run))} />}
      </List>
    </>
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
      <span class="cell amount roomy">{dotted(cost(run), took(run))}</span>
      <span class="cell time">{time}</span>
    </>
  );
}
