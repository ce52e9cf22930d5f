import { signal } from "@preact/signals";
import { Archive, Check, ListChecks, SearchX } from "lucide-preact";
import { newTask } from "../editor/open";
import type { TaskQuery, TaskRow } from "../generated";
import { Button } from "../parts/button";
import { optionsOf, SearchBox, Select, setter } from "../parts/controls";
import { Empty } from "../parts/empty";
import { List, usePages } from "../parts/list";
import { ListHead } from "../parts/list-head";
import { lastLook, Mark, rowLook, Strip, Words } from "../parts/outcome";
import { scheduleWords } from "../schedule";
import { select, selection } from "../state";
import { type Text, t } from "../text";
import { midSentence, near } from "../time";
import { BatchBar } from "./batch";
import { useTicks } from "./use-ticks";

type Filter = NonNullable<TaskQuery["filter"]> | "all" | "archived";
type Order = NonNullable<TaskQuery["order"]>;

const filters: Record<Filter, Text> = {
  all: "All tasks",
  agent: "Agent tasks",
  command: "Command tasks",
  scheduled: "Scheduled",
  unscheduled: "No schedule",
  paused: "Paused",
  "paused-itself": "Paused itself",
  failed: "Failed",
  approval: "Needs approval",
  archived: "Archived",
};
const orders: Record<Order, Text> = {
  newest: "Newest first",
  created: "Oldest first",
  updated: "Recently changed",
  name: "By name",
};

// These stay as they are while another view is shown.
const search = signal("");
const filter = signal<Filter>("all");
const order = signal<Order>("newest");

function nextWords(row: TaskRow): string {
  if (row.archived || row.paused || row.needsApproval || !row.nextRunAt) return "";
  return row.skipsNext ? t("Skips next") : near(row.nextRunAt);
}

export function TasksView() {
  const query: TaskQuery = { text: search.value.trim(), order: order.value };
  if (filter.value === "archived") query.archived = "only";
  else if (filter.value !== "all") query.filter = filter.value;
  const pages = usePages("task.rows", query, (page) => page.rows);

  const ticks = useTicks(query, pages.rows);

  return (
    <>
      <ListHead title={t("Tasks")} total={pages.data?.total}>
        <SearchBox id="search" label={t("Search tasks and prompts")} value={search.value} onChange={setter(search)} />
        <Select
          id="filter"
          label={t("Show")}
          value={filter.value}
          options={optionsOf(filters)}
          onChange={setter(filter)}
        />
        <Select
          id="order"
          label={t("Order")}
          value={order.value}
          options={optionsOf(orders)}
          onChange={setter(order)}
        />
      </ListHead>
      {pages.total > 0 && (
        <div class="column-names wide" aria-hidden="true">
          <span class="spacer">{t("Task")}</span>
          <span class="plan">{t("Schedule")}</span>
          <span class="track">
            <span>{t("Last 20 runs")}</span>
            <span class="cell time">{t("Next run")}</span>
          </span>
        </div>
      )}
      <List
        label={t("Tasks")}
        pages={pages}
        empty={<NoTasks />}
        idOf={(row) => `task-${row.name}`}
        isOpen={(row) => row.name === selection.value?.task}
        onOpen={(row) => select({ task: row.name })}
        ticks={ticks}
      >
        {(row) => <Row row={row} />}
      </List>
      {ticks.count > 0 && <BatchBar ticks={ticks} archived={filter.value === "archived"} />}
    </>
  );
}

function Row({ row }: { row: TaskRow }) {
  const look = rowLook(row);
  const schedule = scheduleWords(row);
  return (
    <>
      <span class="tick" title={t("Select")}>
        <Mark look={look} />
        <Check class="box" />
      </span>
      <span class="lines">
        <span class="title">{row.title || row.name}</span>
        <span class="sub">
          <Words look={look} />
          <span class="narrow">{` · ${schedule}`}</span>
          <span class="wide">
            {row.lastAt && look.words === lastLook(row).words && ` · ${midSentence(near(row.lastAt))}`}
          </span>
        </span>
      </span>
      <span class="lines wide plan">
        <span class="sub">{schedule}</span>
        <span class="sub">{row.isAgent ? t("Agent") : t("Command")}</span>
      </span>
      <span class="track">
        {row.recent && <Strip recent={row.recent} />}
        <span class="cell time" title={t("Next run")}>
          {nextWords(row)}
        </span>
      </span>
    </>
  );
}

function NoTasks() {
  if (search.value === "" && filter.value === "archived") {
    return (
      <Empty
        icon={Archive}
        title={t("The archive is empty")}
        text={t("Archived tasks keep their history and do not run.")}
      />
    );
  }
  if (search.value === "" && filter.value === "all") {
    return (
      <Empty icon={ListChecks} title={t("No tasks yet")} text={t("A task is a prompt for an agent, or a command.")}>
        <Button look="primary" label={t("New task")} onClick={() => newTask()} />
      </Empty>
    );
  }
  const clear = () => {
    search.value = "";
    filter.value = "all";
  };
  return (
    <Empty icon={SearchX} title={t("Nothing matches")}>
      <Button id="clear-filters" label={t("Clear the search and filter")} onClick={clear} />
      {filter.value !== "archived" && search.value !== "" && (
        <Button look="quiet" label={t("Search the archive")} onClick={() => setter(filter)("archived")} />
      )}
    </Empty>
  );
}
