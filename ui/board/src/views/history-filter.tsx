// What History is narrowed to. Its list, charts and costs all ask with the one query.
import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import { agentName } from "../agents";
import { agentChoices } from "../editor/control";
import type { RunQuery, State } from "../generated";
import { Button } from "../parts/button";
import { type Option, optionsOf, Select } from "../parts/controls";
import { stateWords } from "../runs";
import { type Text, t } from "../text";
import { now } from "../time";
import { type Dates, datesOf, type Period } from "./period";

interface Filter extends Dates {
  text: string;
  show: State | "all" | "unread";
  period: Period;
  name?: string;
  agent?: string;
}

const usual: Filter = { text: "", show: "all", period: "month" };

export const filter = signal(usual);

export function narrow(to: Partial<Filter>) {
  filter.value = { ...filter.value, ...to };
}

export function showEverything() {
  filter.value = { ...usual, period: "ever" };
}

export function runQuery(): RunQuery {
  const { text, show, period, name, agent, from, to } = filter.value;
  return {
    text: text.trim(),
    name,
    agent: agent || undefined,
    ...(show === "unread" ? { unread: true } : show !== "all" && { state: show }),
    ...(period === "dates" ? { from, to } : datesOf(period, now.value)),
  };
}

const states: State[] = ["done", "failed", "stopped", "skipped", "running", "pending"];

const periods: Record<Period, Text> = {
  today: "Today",
  week: "The last 7 days",
  "last-week": "Last week",
  month: "The last 30 days",
  year: "The last 12 months",
  ever: "Any time",
  dates: "Choose dates…",
};

export function Filters() {
  const { show, period, name, agent = "" } = filter.value;
  const shows: Option<Filter["show"]>[] = [
    ["all", t("All runs")],
    ["unread", t("Unread")],
    ...states.map((state) => [state, stateWords(state)] as const),
  ];
  const agents = [...new Set(["", ...agentChoices(), agent])];
  const choosePeriod = (chosen: Period) => {
    const { from, to = datesOf("today", now.value).from } = runQuery();
    narrow({ period: chosen, from: from ?? datesOf("month", now.value).from, to });
  };
  const dateInput = (end: keyof Dates, label: string) => (
    <input
      type="date"
      data-testid={end}
      aria-label={label}
      value={filter.value[end] ?? ""}
      onChange={(event) => narrow({ [end]: event.currentTarget.value })}
    />
  );
  return (
    <div class="filters">
      <Select id="filter" label={t("Show")} value={show} options={shows} onChange={(to) => narrow({ show: to })} />
      <Select
        id="agent"
        label={t("Agent")}
        value={agent}
        options={agents.map((choice) => [choice, choice ? agentName(choice) : t("Any agent")])}
        onChange={(to) => narrow({ agent: to })}
      />
      <Select id="period" label={t("When")} value={period} options={optionsOf(periods)} onChange={choosePeriod} />
      {period === "dates" && (
        <span class="inline">
          {dateInput("from", t("First day"))}–{dateInput("to", t("Last day"))}
        </span>
      )}
      {name && (
        <Button
          id="any-task"
          look="chip"
          icon={X}
          label={name}
          hint={t("All tasks")}
          pressed
          onClick={() => narrow({ name: undefined })}
        />
      )}
    </div>
  );
}
