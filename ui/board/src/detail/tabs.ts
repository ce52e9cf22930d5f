// Which tabs a task's details have, and which is shown first.
import type { RunDetail, TaskDetail } from "../generated";
import { isLive } from "../runs";
import type { Tab } from "../state";
import { t } from "../text";

type TabOption = [tab: Tab, label: string];

export function tabsOf(run?: RunDetail): TabOption[] {
  const tabs: (TabOption | false)[] = [
    !!run && ["report", t("Report")],
    !!run?.agent && !!run.startedAt && ["transcript", t("Transcript")],
    !!run?.startedAt && ["log", t("Log")],
    !!(run?.copy || run?.checkpoint) && ["changes", t("Changes")],
    !!run && ["runs", t("Runs")],
    ["task", t("Task")],
  ];
  return tabs.filter((tab) => tab !== false);
}

export function usualTab(task: TaskDetail, run?: RunDetail): Tab {
  if (task.needsApproval || !run || (run.state === "pending" && !run.startedAt)) return "task";
  if (!isLive(run)) return "report";
  return run.agent ? "transcript" : "log";
}
