// Answers "what happened while I was away, and does anything need me?".

import { CirclePause, GitMerge, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { markAllRead, markRead } from "../actions";
import { call } from "../bridge";
import { Fix } from "../detail/fix";
import { useCurrentStep } from "../detail/streams";
import { newTask } from "../editor/open";
import { dotted, spending } from "../format";
import type { Run, Today } from "../generated";
import { Button } from "../parts/button";
import { Pending } from "../parts/empty";
import { approvalLook, Elapsed, type Look, lookOf, Mark, Title, Words } from "../parts/outcome";
import { useQuery } from "../query";
import { gist, isDenied } from "../runs";
import { saved } from "../saved";
import { go, type Selection, select, selection, settings, status } from "../state";
import { type Text, t } from "../text";
import { date, near, now } from "../time";
import { AgentUsage } from "./agent-usage";
import { Timeline } from "./timeline";
import { obstacles, Tonight } from "./tonight";
import { Welcome } from "./welcome";

function headline(results: Run[]): string {
  const { needsYou, unread, running, tasks, results: toReview } = status.value;
  if (needsYou) return t("{0} {thing needs|things need} you", needsYou);
  const denied = results.filter(isDenied).length;
  if (denied) return t("{0} {run was|runs were} denied something", denied);
  if (toReview) return t("{0} {result waits|results wait} for review", toReview);
  if (obstacles().length) return t("Planned work needs you");
  if (unread) return t("{0} unread {run|runs}, and nothing needs you", unread);
  return running || tasks ? t("Nothing needs you") : t("Nothing is planned");
}

export function TodayView() {
  const { data: today, error } = useQuery("app.today", {});
  useEffect(() => {
    if (today) performance.mark("usable"); // the benchmark times opening the window up to here
  }, [!today]);
  if (!today) return <Pending error={error} />;
  if (!saved.value.welcomed && status.value.tasks === 0 && today.recent.length === 0) return <Welcome />;
  const { running, waiting } = status.value;
  const spent = spending(today);
  const budget = settings.value.dailyBudget;
  return (
    <>
      <header class="bar">
        <h1>{t("Today")}</h1>
        <span class="soft">{date(now.value, "longDate")}</span>
      </header>
      <div class="scroll">
        <div class="today">
          <div class="summary">
            <h2 data-testid="headline">{headline(today.unread)}</h2>
            <p class="soft" data-testid="summary">
              {dotted(
                running > 0 && t("{0} running", running),
                waiting > 0 && t("{0} waiting", waiting),
                spent ? t("{0} spent today", spent) : t("Nothing spent today"),
                budget && budget !== "none" && t("budget {0}", budget),
              )}
            </p>
            <Timeline hours={today.hours} />
            <Tonight />
          </div>
          <div>
            <NeedsYou today={today} />
            <ToReview />
            <Group id="running" title="Running">
              {today.running.map((run) => (
                <RunningItem key={run.id} run={run} />
              ))}
            </Group>
            <Results today={today} />
          </div>
          <div>
            <UpNext today={today} />
            <Group id="agents" title="Agent usage">
              {today.agents.map((agent) => (
                <AgentUsage key={agent.agent} state={agent} />
              ))}
            </Group>
          </div>
        </div>
      </div>
    </>
  );
}

/** A long group starts short, so that it does not bury the next. */
function Group(props: { id: string; title: Text; tool?: ComponentChildren; children: ComponentChildren[] }) {
  const [all, setAll] = useState(false);
  if (props.children.length === 0) return null;
  const shown = all || props.children.length <= 10 ? props.children : props.children.slice(0, 8);
  const more = props.children.length - shown.length;
  return (
    <section class="group" data-testid={props.id}>
      <div class="group-head">
        <h3>{t(props.title)}</h3>
        {props.tool}
      </div>
      {shown}
      {more > 0 && <Button id="show-more" look="quiet" label={t("Show {0} more", more)} onClick={() => setAll(true)} />}
    </section>
  );
}

interface ItemProps {
  opens: Selection;
  look: Look;
  title: string;
  text: string;
  time: ComponentChildren;
  unread?: boolean;
  children?: ComponentChildren;
}

function Item({ opens, look, title, text, time, unread, children }: ItemProps) {
  const open = selection.value?.task === opens.task && selection.value.run === opens.run;
  const ref = useRef<HTMLDivElement>(null);
  // The detail pane narrows the list as it opens, which moves the rows.
  useLayoutEffect(() => {
    if (open) ref.current?.scrollIntoView({ block: "nearest" });
  }, [open]);
  return (
    <div ref={ref} class="item" data-open={open} data-testid={`item-${opens.task}`}>
      <button type="button" data-step aria-current={open} onClick={() => select(opens)}>
        <Mark look={look} />
        <span class="lines">
          <span class="first">
            <Title text={title} unread={unread} />
            <span class="cell">{time}</span>
          </span>
          <span class="sub">
            <Words look={look} />
            {text && ` · ${text}`}
          </span>
        </span>
      </button>
      {children && <div class={look.tone === "accent" ? "item-actions roomy" : "item-actions"}>{children}</div>}
    </div>
  );
}

const itemOf = (run: Run) => ({
  opens: { task: run.task, run: run.id },
  look: lookOf(run),
  title: run.title || run.task,
  text: gist(run),
  time: near(run.endedAt),
});

function NeedsYou({ today }: { today: Today }) {
  const approvals = today.approvals.map(({ name, title, updatedAt }) => (
    <Item
      key={name}
      opens={{ task: name }}
      look={approvalLook()}
      title={title || name}
      text={t("An assistant wants this to run.")}
      time={near(updatedAt)}
    >
      <Button id="review" label={t("Review")} onClick={() => select({ task: name })} />
    </Item>
  ));
  const resume = (name: string) => (
    <Button id="resume" label={t("Resume")} onClick={() => call("task.resume", { name })} />
  );
  const paused = today.paused
    .filter(({ name }) => !today.failures.some((run) => run.task === name))
    .map(({ name, title, lastRun }) => (
      <Item
        key={name}
        opens={{ task: name }}
        look={{ icon: CirclePause, tone: "warn", words: t("Paused itself") }}
        title={title || name}
        text={t("It kept failing, and does not run until you resume it.")}
        time={near(lastRun?.endedAt)}
      >
        {resume(name)}
        <Button
          id="keep-paused"
          look="icon"
          icon={X}
          label={t("Keep it paused")}
          onClick={() => call("task.pause", { name })}
        />
      </Item>
    ));
  const isPaused = (run: Run) => today.paused.some(({ name }) => name === run.task);
  const failures = today.failures.map((run) => (
    <Item key={run.id} {...itemOf(run)} text={dotted(isPaused(run) && t("Paused itself"), gist(run))}>
      <Fix run={run} />
      {isPaused(run) && resume(run.task)}
      <Button id="dismiss" look="icon" icon={X} label={t("Dismiss")} onClick={() => markRead(run)} />
    </Item>
  ));
  return (
    <Group id="needs-you" title="Needs you">
      {[...approvals, ...paused, ...failures]}
    </Group>
  );
}

function ToReview() {
  const { results } = status.value;
  if (!results) return null;
  return (
    <section class="group">
      <button type="button" class="to-review" data-testid="to-review" onClick={() => go("review")}>
        <GitMerge />
        <strong>{t("Review {0} {result|results}", results)}</strong>
        <kbd>R</kbd>
      </button>
    </section>
  );
}

function RunningItem({ run }: { run: Run }) {
  // Stopping the task would end its waiting items too, and no poll brings them back.
  const stop = () => (run.item ? call("run.stop", { run: run.id }) : call("task.stop", { name: run.task }));
  return (
    <Item {...itemOf(run)} text={useCurrentStep(run)} time={<Elapsed since={run.startedAt} />}>
      <Button id="stop" look="quiet" label={t("Stop")} onClick={stop} />
    </Item>
  );
}

function Results({ today }: { today: Today }) {
  // Opening a run marks it as read. It keeps its place all the same, or the list would jump.
  const opened = useRef(new Map<number, Run>()).current;
  const open = today.unread.find((run) => run.id === selection.value?.run);
  if (open) opened.set(open.id, { ...open, unread: false });
  const fresh = new Map([...opened, ...today.unread.map((run) => [run.id, run] as const)]);
  const shown = new Set([...fresh.keys(), ...today.failures.map((run) => run.id)]);
  const readAll = () => {
    opened.clear();
    return markAllRead();
  };
  const tool = today.unread.length > 0 && (
    <Button id="read-all" look="quiet" label={t("Mark all as read")} onClick={readAll} />
  );
  const items = (runs: Run[]) => runs.map((run) => <Item key={run.id} {...itemOf(run)} unread={run.unread} />);
  return (
    <>
      <Group id="results" title="Unread" tool={tool}>
        {items([...fresh.values()].sort((a, b) => (b.endedAt ?? "").localeCompare(a.endedAt ?? "") || b.id - a.id))}
      </Group>
      <Group
        id="earlier"
        title="Recent"
        tool={<Button look="quiet" label={t("All runs")} onClick={() => go("history")} />}
      >
        {items(today.recent.filter((run) => !shown.has(run.id)))}
      </Group>
    </>
  );
}

function UpNext({ today }: { today: Today }) {
  const rows = today.upcoming.map(({ name, title, at }) => (
    <button key={name} type="button" class="nav" onClick={() => select({ task: name })}>
      <span>{title || name}</span>
      <small>{near(at)}</small>
    </button>
  ));
  const none = (
    <div key="none" class="stack inset">
      <p class="soft">{t("Nothing is scheduled.")}</p>
      <Button label={t("New task")} onClick={() => newTask()} />
    </div>
  );
  return (
    <Group id="up-next" title="Up next">
      {rows.length ? rows : [none]}
    </Group>
  );
}
