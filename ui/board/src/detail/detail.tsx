import { SearchX, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { selectedActions, taskActions, useSeen } from "../actions";
import { agentName } from "../agents";
import { dotted } from "../format";
import type { RunDetail, TaskDetail } from "../generated";
import { Button, keyName } from "../parts/button";
import { Tabs } from "../parts/controls";
import { Empty, Pending } from "../parts/empty";
import { Menu } from "../parts/menu";
import { useQuery } from "../query";
import { scheduleWords } from "../schedule";
import { type Selection, select } from "../state";
import { t } from "../text";
import { midSentence, near, when } from "../time";
import { Changes } from "./changes";
import { Approval, Definition } from "./definition";
import { Items } from "./items";
import { Log } from "./log";
import { ReplyBox, SentReply } from "./reply";
import { Outcome, Report } from "./report";
import { Runs } from "./runs";
import { tabsOf, usualTab } from "./tabs";
import { Transcript } from "./transcript";

const onToolbar = ["run", "stop", "pause", "resume", "restore", "edit"];

const close = () => select(null);

export function Detail({ selected }: { selected: Selection }) {
  const ref = selected.run ? { run: selected.run } : { name: selected.task };
  const taskAnswer = useQuery("task.get", { name: selected.task });
  const runAnswer = useQuery("run.get", ref);
  // The two answers come apart. The last pair that belongs together stays until the next is whole.
  const shown = useRef<PaneProps | undefined>(undefined);
  const arrived =
    taskAnswer.request?.name === selected.task && JSON.stringify(runAnswer.request) === JSON.stringify(ref);
  if (arrived) shown.current = taskAnswer.data && { task: taskAnswer.data, run: runAnswer.data, selected };

  const error = arrived
    ? (taskAnswer.error ?? (runAnswer.error?.code === "not-found" ? undefined : runAnswer.error))
    : undefined;
  if (shown.current && !error) return <Pane {...shown.current} />;
  if (error?.code !== "not-found") return <Pending error={error} />;
  return (
    <Empty icon={SearchX} title={t("This task no longer exists")}>
      <Button label={t("Close")} onClick={close} />
    </Empty>
  );
}

function planWords(task: TaskDetail): string | false {
  if (task.archived) return t("Archived");
  if (task.paused) return t("Paused");
  if (task.skipAt) return t("skips {0}", midSentence(when(task.skipAt)));
  return !!task.nextRunAt && !task.needsApproval && t("next run {0}", midSentence(near(task.nextRunAt)));
}

interface PaneProps {
  task: TaskDetail;
  run?: RunDetail;
  selected: Selection;
}

function Pane({ task, run, selected }: PaneProps) {
  const actions = taskActions(task, run);
  useLayoutEffect(() => {
    selectedActions.value = actions;
    return () => {
      selectedActions.value = [];
    };
  });
  useSeen(run);

  const tabs = tabsOf(run);
  const [tab, tabLabel] = tabs.find(([name]) => name === selected.tab) ??
    tabs.find(([name]) => name === usualTab(task, run)) ?? ["task", ""];
  // Once the user is reading, neither this run's end nor the next one's start changes the page.
  const hold = () => {
    if (tab !== "task" && tab !== "runs" && !(selected.tab && selected.run))
      select({ ...selected, tab, run: run?.id, reply: false });
  };
  const newer = run && task.lastRun && task.lastRun.id > run.id && task.lastRun.state !== "skipped";
  const { agent, title } = task.effective;
  const name = task.name;
  return (
    <>
      <header data-task={name}>
        <div class="heading">
          <h2 data-testid="detail-title" title={title}>
            {title}
          </h2>
          <Button id="detail-close" look="icon" icon={X} label={t("Close")} onClick={close} />
        </div>
        <p class="soft" data-testid="plan">
          {dotted(agent ? agentName(agent) : t("Command"), scheduleWords(task), planWords(task))}
        </p>
        <Items task={task} run={run} />
        <div class="inline">
          {actions
            .filter(({ id }) => onToolbar.includes(id))
            .map(({ id, label, icon, perform, key }) => (
              <Button
                key={id}
                id={`action-${id}`}
                label={label}
                icon={icon}
                hint={key && `${label} (${keyName(key)})`}
                onClick={perform}
              />
            ))}
          <Menu actions={actions.filter(({ id }) => !onToolbar.includes(id))} />
          <span class="spacer" />
          {newer && <Button id="latest" look="quiet" label={t("Latest run")} onClick={() => select({ task: name })} />}
        </div>
        {task.actions.includes("approve") && tab === "task" ? (
          <Approval task={task} />
        ) : (
          run && <Outcome key={run.id} run={run} />
        )}
        {run && tab !== "task" && tab !== "runs" && <SentReply run={run} />}
        <Tabs
          id="tab"
          label={t("Task details")}
          value={tab}
          options={tabs}
          onChange={(to) => select({ ...selected, tab: to, reply: false })}
        />
      </header>
      <div
        key={`${task.id} ${tab === "runs" || run?.id}`}
        class="panel"
        role="tabpanel"
        onPointerDown={hold}
        onWheel={hold}
        onFocusIn={hold}
        aria-label={tabLabel}
      >
        {tab === "task" && <Definition task={task} />}
        {tab === "runs" && <Runs task={name} current={run?.id} />}
        {run && tab === "report" && <Report run={run} />}
        {run && tab === "transcript" && <Transcript run={run.id} />}
        {run && tab === "log" && <Log run={run.id} />}
        {run && tab === "changes" && <Changes run={run} />}
      </div>
      {run && tab !== "runs" && tab !== "task" && <ReplyBox key={run.id} run={run} onFocus={hold} />}
    </>
  );
}
