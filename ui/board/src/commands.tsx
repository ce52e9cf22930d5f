// What can be done from anywhere, and the keys that do it.

import {
  CheckCheck,
  CircleQuestionMark,
  FolderInput,
  GitMerge,
  History,
  Keyboard,
  ListChecks,
  ListOrdered,
  type LucideIcon,
  Pause,
  Play,
  Plus,
  Power,
  Settings,
  Sun,
  SunMoon,
} from "lucide-preact";
import { flushSync } from "preact/compat";
import { type Action, markAllRead, selectedActions, setPaused } from "./actions";
import { call } from "./bridge";
import { Help } from "./dialogs/help";
import { Palette } from "./dialogs/palette";
import { confirmQuit } from "./dialogs/quit";
import { Shortcuts } from "./dialogs/shortcuts";
import { newTask } from "./editor/open";
import { changeSettings } from "./settings/change";
import { attempt, dialog, go, select, status, type View } from "./state";
import { type Text, t } from "./text";

export const views: { view: View; label: Text; icon: LucideIcon; key: string }[] = [
  { view: "today", label: "Today", icon: Sun, key: "1" },
  { view: "review", label: "Review", icon: GitMerge, key: "r" },
  { view: "tasks", label: "Tasks", icon: ListChecks, key: "2" },
  { view: "queue", label: "Queue", icon: ListOrdered, key: "3" },
  { view: "history", label: "History", icon: History, key: "4" },
  { view: "settings", label: "Settings", icon: Settings, key: "5" },
];

export function openPalette() {
  dialog.value = <Palette appActions={appActions} />;
}

export function openHelp() {
  dialog.value = <Help />;
}

function openShortcuts() {
  dialog.value = <Shortcuts />;
}

const openInbox = () => call("window.openFolder", { path: status.value.inbox });

function switchTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  return changeSettings({ theme });
}

export function appActions(): Action[] {
  return [
    { id: "new", label: t("New task"), icon: Plus, key: "n", perform: () => newTask() },
    ...views.map(({ view, label, icon, key }) => ({
      id: view,
      label: t("Go to {0}", t(label)),
      icon,
      key,
      perform: () => go(view),
    })),
    status.value.paused
      ? { id: "resume-all", label: t("Resume all"), icon: Play, perform: () => setPaused(false) }
      : { id: "pause-all", label: t("Pause all"), icon: Pause, perform: () => setPaused(true) },
    { id: "read-all", label: t("Mark all as read"), icon: CheckCheck, perform: markAllRead },
    { id: "inbox", label: t("Open the inbox folder"), icon: FolderInput, perform: openInbox },
    { id: "theme", label: t("Switch between light and dark"), icon: SunMoon, perform: switchTheme },
    { id: "help", label: t("Help"), icon: CircleQuestionMark, perform: openHelp },
    { id: "shortcuts", label: t("Keyboard shortcuts"), icon: Keyboard, key: "?", perform: openShortcuts },
    { id: "quit", label: t("Quit Errand…"), icon: Power, perform: confirmQuit },
  ];
}

function focusSearch() {
  const field = () => document.querySelector<HTMLInputElement>(".view input[type=search]");
  if (!field()) flushSync(() => go("tasks")); // the next key must already land in the field
  field()?.focus();
  field()?.select();
}

/** Hands an arrow key to the view's list, wherever the focus is. */
function step(event: KeyboardEvent, by: number) {
  event.preventDefault();
  const list = document.querySelector<HTMLElement>(".view [role=listbox]");
  if (list) {
    list.focus();
    list.dispatchEvent(new KeyboardEvent("keydown", { key: by > 0 ? "ArrowDown" : "ArrowUp" }));
    return;
  }
  const rows = [...document.querySelectorAll<HTMLElement>(".view [data-step]")];
  const focused = rows.indexOf(document.activeElement as HTMLElement);
  const next = rows[(focused >= 0 ? focused : rows.findIndex((row) => row.ariaCurrent === "true")) + by];
  next?.focus();
  next?.click();
}

export function onKey(event: KeyboardEvent) {
  const { key } = event;
  const target = event.target as HTMLElement;
  const command = event.ctrlKey || event.metaKey;
  if (key === "F5" || (command && key.toLowerCase() === "r")) event.preventDefault(); // a reload blanks the page
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  if (command && key.toLowerCase() === "k") {
    event.preventDefault();
    return openPalette();
  }
  if (command || event.altKey) return;
  if (target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) {
    if (key === "Escape") target.blur();
    if (key === "ArrowDown" && target.matches(".view [type=search]")) step(event, 1);
    return;
  }
  const ownsArrows = target.closest(".detail .scroll, .review .scroll, .settings, [type=radio]");
  if (key === "j" || (key === "ArrowDown" && !ownsArrows)) return step(event, 1);
  if (key === "k" || (key === "ArrowUp" && !ownsArrows)) return step(event, -1);
  if (key === "Escape") return select(null);
  const perform =
    key === "/" ? focusSearch : [...selectedActions.value, ...appActions()].find((a) => a.key === key)?.perform;
  if (!perform) return;
  event.preventDefault();
  attempt(perform);
}
