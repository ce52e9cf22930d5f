// What the user can do to a task, declared once for buttons, menus, the palette and the keyboard.

import { signal } from "@preact/signals";
import {
  Archive,
  ArchiveRestore,
  CalendarClock,
  CirclePlay,
  CircleStop,
  ClipboardCopy,
  Copy,
  FolderOpen,
  ListPlus,
  type LucideIcon,
  Pause,
  Pencil,
  Play,
  SkipForward,
  SquareTerminal,
  TextCursorInput,
  Trash2,
  Undo2,
} from "lucide-preact";
import type { ComponentChild } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { call } from "./bridge";
import { Confirm } from "./dialogs/confirm";
import { askForInput, askIfInputLacks } from "./dialogs/input";
import { askingIfMissing } from "./dialogs/missing-field";
import { NextTimeDialog } from "./dialogs/next-time";
import { duplicateTask, editTask } from "./editor/open";
import type { Run, RunDetail, TaskDetail } from "./generated";
import { isLive, isReadOnceSeen } from "./runs";
import { changeSettings } from "./settings/change";
import { attempt, dialog, select, selection, toast } from "./state";
import { say, t } from "./text";

export interface Action {
  id: string;
  label: string;
  icon: LucideIcon;
  perform: () => unknown;
  /** As KeyboardEvent.key has it, so a capital letter needs Shift. */
  key?: string;
  danger?: boolean;
  /** Further words by which the palette finds it. */
  keywords?: string;
}

/** The actions of the task in the detail pane. */
export const selectedActions = signal<Action[]>([]);

export async function copy(text: string) {
  await call("window.copy", { text });
  toast.value = { text: t("Copied") };
}

export const markRead = (run: Run) => call("run.markRead", { runs: [run.id] });

/** Leaves alone the runs that still need the user. */
export const markAllRead = () => call("run.markRead", { results: true });

/** Marks a run that is on screen as read, unless it needs the user. */
export function useSeen(run?: RunDetail) {
  const seen = isReadOnceSeen(run) ? run : undefined;
  useLayoutEffect(() => {
    if (seen) attempt(() => markRead(seen));
  }, [seen?.id]);
}

function tellOfPoll({ poll }: Run) {
  if (poll) toast.value = { text: say(poll.phrase, poll.message), failed: poll.failed };
}

/** Starts a task and turns the detail pane, if it shows that task, to the new run. */
const start = (name: string, request: () => Promise<Run>) =>
  askingIfMissing(name, async () => {
    await request().then(tellOfPoll, askIfInputLacks(name));
    if (selection.value?.task === name) select({ task: name });
  });

const runTask = (name: string, queue = false) => start(name, () => call("task.run", { name, queue }));

/** For a reply, Go sends that reply again. */
export const retry = (run: Run) => start(run.task, () => call("run.retry", { run: run.id }));

export async function answer(run: Run, reply: { text?: string; allow?: string[]; always?: boolean }) {
  const { joined } = await call("run.reply", { run: run.id, ...reply });
  select(joined ? { task: run.task, run: run.id, tab: "transcript" } : { task: run.task });
}

export async function archive(name: string) {
  const { id } = await call("task.archive", { name });
  toast.value = { text: t("Archived"), undo: () => call("task.undoArchive", { name: id }) };
}

export const setPaused = (paused: boolean) => changeSettings({ paused });

export function confirmDelete(question: string, perform: () => Promise<unknown>, named?: ComponentChild) {
  dialog.value = (
    <Confirm title={question} choices={[{ id: "confirm", label: t("Delete"), danger: true, perform }]}>
      {t("Runs, reports and logs are deleted too, and anything running is stopped. This cannot be undone.")}
      {named}
    </Confirm>
  );
}

type Offer = [label: string, icon: LucideIcon, perform: () => unknown, more?: Partial<Action>];

/** Go says which changes the task allows now. The rest only read it, or open the editor. */
export function taskActions(task: TaskDetail, run?: RunDetail): Action[] {
  const { name } = task;
  const actions: Action[] = [];
  const offer = (id: string, ...[label, icon, perform, more]: Offer) =>
    actions.push({ id, label, icon, perform, ...more });
  const offerIfAllowed = (id: TaskDetail["actions"][number], ...rest: Offer) =>
    task.actions.includes(id) && offer(id, ...rest);
  const askNextTime = () => {
    dialog.value = <NextTimeDialog task={task} />;
  };

  offerIfAllowed("run", task.each ? t("Look for items") : t("Run now"), Play, () => runTask(name), { key: "R" });
  const stopAll = () => call("task.stop", { name });
  if (run?.item && run.actions?.includes("stop")) {
    offer("stop", t("Stop"), CircleStop, () => call("run.stop", { run: run.id }), { key: "S" });
    offer("stop-all", t("Stop all of its runs"), CircleStop, stopAll);
  } else offerIfAllowed("stop", task.each ? t("Stop all of its runs") : t("Stop"), CircleStop, stopAll, { key: "S" });
  offerIfAllowed("restore", t("Restore"), ArchiveRestore, () =>
    askingIfMissing(name, () => call("task.restore", { name })),
  );
  offerIfAllowed("resume", t("Resume"), CirclePlay, () => call("task.resume", { name }), { key: "P" });
  offerIfAllowed("pause", t("Pause"), Pause, () => call("task.pause", { name }), { key: "P" });
  offer("edit", t("Edit"), Pencil, () => editTask(name), { key: "e" });
  offerIfAllowed("input", t("Run with input…"), TextCursorInput, () => askForInput(name));
  offerIfAllowed("queue", t("Add to the queue"), ListPlus, () => runTask(name, true));
  offerIfAllowed("unskip", t("Undo the skip"), Undo2, () => call("task.unskip", { name }));
  offerIfAllowed("skip", t("Skip the next run"), SkipForward, () => call("task.skip", { name }));
  offerIfAllowed("set-next", t("Set the next time…"), CalendarClock, askNextTime);
  offer("duplicate", t("Duplicate"), Copy, () => duplicateTask(task));
  offer("folder", t("Open the folder"), FolderOpen, () =>
    call("window.openFolder", { path: run?.folder || task.folder }),
  );
  const resumeCommand = run?.resumeCommand;
  const report = say(run?.reportPhrase, run?.report);
  if (report && !isLive(run)) offer("copy-report", t("Copy the report"), ClipboardCopy, () => copy(report));
  if (resumeCommand) {
    const label = isLive(run)
      ? t("Copy the command to take over in a terminal")
      : t("Copy the command to resume in a terminal");
    offer("copy-resume", label, SquareTerminal, () => copy(resumeCommand));
  }
  offerIfAllowed("archive", t("Archive"), Archive, () => archive(name));
  const remove = async () => {
    await call("task.delete", { name: task.id }); // while the user is asked, the name may pass to another task
    select(null);
  };
  offerIfAllowed("delete", t("Delete…"), Trash2, () => confirmDelete(t("Delete “{0}”?", task.title || name), remove), {
    danger: true,
  });
  return actions;
}
