import { signal } from "@preact/signals";
import { Settings as SettingsIcon } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { Action } from "../actions";
import { agentName } from "../agents";
import { agentChoices } from "../editor/control";
import { fieldNames, labelOf } from "../editor/fields";
import { type Settings, settingFields, taskFields } from "../generated";
import { Button } from "../parts/button";
import { Card } from "../parts/card";
import { Note } from "../parts/note";
import { Scroll } from "../parts/scroll";
import { saved } from "../saved";
import { go, settings, status } from "../state";
import { type Text, t } from "../text";
import { Channels } from "./channels";
import { Import } from "./import";
import { Agents, Workspaces } from "./named";
import { Setting, TaskDefaults } from "./setting";
import { Api, Autostart, Health } from "./system";
import { TaskFiles } from "./task-files";
import { dropTyped, sought } from "./typed";

const sections = {
  general: "General",
  agents: "Agents",
  workspaces: "Workspaces",
  channels: "Channels",
  defaults: "Task defaults",
  queue: "Queue",
  limits: "Budgets and limits",
  api: "API",
  import: "Import",
  files: "Export and apply",
  health: "Health",
} satisfies Record<string, Text>;

type Section = keyof typeof sections;
type Plain = Exclude<keyof Settings, "defaults" | "agents" | "workspaces" | "channels">;

/** A setting that Go adds must be given a place here to compile. */
const plain: Record<Plain, [section: Section, label: Text, help?: Text, example?: string]> = {
  language: ["general", "Language"],
  theme: ["general", "Theme"],
  notifications: ["general", "Notifications", "Each task says when it notifies."],
  keepAwake: ["general", "Keep the machine awake", "While something runs and, unless on battery, while work waits."],
  awakeAhead: ["general", "Stay awake ahead of an agent task", "How long before it is due.", "16h"],
  batteryFloor: ["general", "Lowest battery charge (%)", "On battery, no queued agent starts below this."],
  paused: ["general", "Pause all", "Nothing new starts except by hand."],
  inbox: ["general", "Inbox", "A Markdown file dropped here becomes a task."],
  dispatch: ["queue", "Start queued runs"],
  maxConcurrent: ["queue", "Slots", "How many queued runs may run at once."],
  queueHours: ["queue", "Queue hours", "When queued runs may start. Always, if left empty.", "22:00-07:00"],
  priorityWeight: ["queue", "Weight of priority", "The run with the highest score goes first."],
  difficultyWeight: ["queue", "Weight of difficulty"],
  difficultyBias: ["queue", "Order of difficulty"],
  ageWeight: ["queue", "Score for each hour waited"],
  ageCapHours: ["queue", "Hours of waiting that count"],
  dailyBudget: ["limits", "Daily budget", "Over all tasks, such as $10 or 5m tokens."],
  quotaLimit: [
    "limits",
    "Share of a usage window (%)",
    "Above this, queued agent runs wait, and the rest is left for you.",
  ],
  pauseAfterFailures: ["limits", "Pause after failures in a row", "For recurring agent tasks. 0 never pauses."],
  retryDelay: ["limits", "Wait before a retry", "Doubles each time, up to 5 minutes."],
  offlineLimit: ["limits", "Longest wait for the network"],
  keepRuns: ["limits", "Runs kept for each task"],
  logLimitMb: ["limits", "Output kept for each round (MiB)"],
  commandTimeout: ["defaults", "Timeout for commands", "The timeout and attempts further down are for agents."],
  commandMaxAttempts: ["defaults", "Attempts for commands"],
  port: ["api", "Port", "From the next start. 0 picks a free one."],
};

const section = signal<Section>("general");

export function openSettings(at: Section) {
  section.value = at;
  go("settings");
}

/** Opens Settings at one setting, given by its dotted key. */
function openSetting(path: string) {
  const [first] = path.split(".");
  openSettings(plain[first as Plain]?.[0] ?? (first === "autostart" ? "general" : (first as Section)));
  sought.value = path;
}

/** The sections, and every single setting by its label, its help or its key. */
export function settingActions(): Action[] {
  const { workspaces, channels } = settings.value;
  const action = (path: string, label: string, help = "") => ({
    id: `settings-key-${path}`,
    label,
    icon: SettingsIcon,
    keywords: `${help} ${path.replace(/[A-Z]/g, "-$&")}`,
    perform: () => openSetting(path),
  });
  const within = (at: Section, label: string) => `${t(sections[at])} › ${label}`;
  return [
    ...Object.entries(sections).map(([id, label]) => ({
      id: `settings-${id}`,
      label: t(label),
      icon: SettingsIcon,
      perform: () => openSettings(id as Section),
    })),
    action("autostart", t("Start Errand at login")),
    ...Object.entries(plain).map(([key, [, label, help]]) => action(key, t(label), help && t(help))),
    ...fieldNames
      .filter((name) => !taskFields[name].own)
      .map((name) => action(`defaults.${name}`, within("defaults", labelOf(name)))),
    ...agentChoices().map((name) => action(`agents.${name}`, within("agents", agentName(name)))),
    ...Object.keys(workspaces).map((name) => action(`workspaces.${name}`, within("workspaces", name))),
    ...Object.keys(channels).map((name) => action(`channels.${name}.digest`, within("channels", name))),
    action("api.token", within("api", t("Token"))),
    action("api.secret", within("api", t("Webhook secret"))),
  ];
}

/** What has no field of its own. */
const standIns: Record<string, string> = {
  autostart: "autostart",
  "api.token": "copy-token",
  "api.secret": "copy-secret",
};

function focusSought() {
  const path = sought.value;
  if (!path) return;
  const field =
    document.getElementById(`setting-${path}`) ??
    document.querySelector<HTMLElement>(`[data-testid=${standIns[path]}]`);
  field?.scrollIntoView({ block: "center" });
  field?.focus();
  sought.value = null;
}

/** Lists what was typed and is not in force, wherever in Settings it is. What is being typed is left out. */
function Unsaved() {
  const [leftBehind] = useState(() => new Map(Object.entries(saved.value.typed)));
  const left = Object.entries(saved.value.typed).filter(
    ([path, typed]) => typed.refusal || leftBehind.get(path) === typed,
  );
  if (left.length === 0) return null;
  return (
    <div class="banners">
      {left.map(([path, { label }]) => (
        <Note key={path} tone="warn" id={`unsaved-${path}`}>
          <span>{t("“{0}” is not saved.", label)}</span>
          <Button id="show" label={t("Show")} onClick={() => openSetting(path)} />
          <Button id="discard-setting" label={t("Discard")} onClick={() => dropTyped(path)} />
        </Note>
      ))}
    </div>
  );
}

export function SettingsView() {
  const shown = section.value;
  useEffect(focusSought, [sought.value]);
  const rows = (Object.keys(plain) as Plain[])
    .filter((key) => plain[key][0] === shown)
    .map((key) => {
      const [, label, help, example] = plain[key];
      return (
        <Setting
          key={key}
          path={key}
          label={t(label)}
          help={help && t(help)}
          field={settingFields[key]}
          value={settings.value[key]}
          example={key === "inbox" ? status.value.inbox : example && t("e.g. {0}", example)}
        />
      );
    });
  return (
    <>
      <header class="bar">
        <h1>{t("Settings")}</h1>
      </header>
      <div class="columns settings">
        <nav class="subnav" aria-label={t("Settings")}>
          {Object.entries(sections).map(([name, label]) => (
            <button
              key={name}
              type="button"
              class="nav"
              aria-current={name === shown}
              data-testid={`settings-${name}`}
              onClick={() => openSettings(name as Section)}
            >
              <span>{t(label)}</span>
            </button>
          ))}
        </nav>
        <Scroll key={shown} id="section" label={t(sections[shown])}>
          <h2>{t(sections[shown])}</h2>
          {rows.length > 0 && (
            <Card>
              {shown === "general" && <Autostart />}
              {rows}
            </Card>
          )}
          {shown === "agents" && <Agents />}
          {shown === "workspaces" && <Workspaces />}
          {shown === "channels" && <Channels />}
          {shown === "defaults" && <TaskDefaults path="defaults" spec={settings.value.defaults} />}
          {shown === "api" && <Api />}
          {shown === "import" && <Import />}
          {shown === "files" && <TaskFiles />}
          {shown === "health" && <Health />}
        </Scroll>
      </div>
      <Unsaved />
    </>
  );
}
