// Task fields as the user reads and types them. A field that Go adds must be worded here to compile.

import { agentName } from "../agents";
import { type CLI, type Field, type Spec, taskFields } from "../generated";
import { Refusal } from "../refusal";
import { type Text, t } from "../text";

export type FieldName = keyof Spec;
export type Group = "main" | "naming" | "flow" | "agent" | "limits" | "results";

export const fieldNames = Object.keys(taskFields) as FieldName[];

export const groups: Record<Exclude<Group, "main">, Text> = {
  naming: "Name and notes",
  flow: "Conditions and order",
  agent: "Model and permissions",
  limits: "Limits",
  results: "Results and environment",
};

export const fieldText: Record<FieldName, [label: Text, group: Group, help?: Text, example?: string]> = {
  prompt: ["Prompt", "main"],
  command: ["Command", "main"],
  shell: ["Run through the shell", "main"],
  cron: ["Cron expression", "main"],
  every: ["Interval", "main"],
  at: ["Date and time", "main"],
  workdir: ["Folder", "main"],
  agent: ["Agent", "main"],
  access: ["Access", "main"],
  network: ["Network", "main", "Web tools and outside connections."],
  worktree: ["Private copy", "main", "Each run gets a branch, and your checkout stays untouched."],
  title: ["Title", "naming", "The first line, if left empty."],
  name: ["Name", "naming", "Unique. The command line and other tasks use it."],
  description: ["Notes", "naming", "For people. The agent does not see them."],
  check: ["Check", "flow", "A shell line that proves the work is done.", "npm test"],
  onlyIf: ["Only if", "flow", "A shell line. Exit 0 runs the task, and exit 1 skips it.", "test -s todo.txt"],
  base: ["Start from", "flow", "The branch or commit that the private copy starts from.", "origin/main"],
  setup: ["Setup", "flow", "A shell line that gets the private copy ready.", "npm ci"],
  after: ["After", "flow", "Names of tasks that must succeed first, one on a line."],
  priority: ["Priority", "flow", "1 to 10. Higher goes first in the queue."],
  difficulty: ["Difficulty", "flow", "1 to 5. Counts in the queue’s score."],
  missed: ["Missed times", "flow", "When the machine was asleep or off."],
  timezone: ["Time zone", "flow", "The system’s, if left empty.", "Europe/Berlin"],
  model: ["Model", "agent", "The agent’s own choice, if left empty."],
  effort: ["Reasoning effort", "agent", undefined, "high"],
  fallback: ["Fallback agent", "agent", "Takes over during a usage limit."],
  session: ["Session", "agent", "“new”, “continue”, or a session’s id."],
  memory: ["Memory", "agent", "A recurring task is given its previous report."],
  allow: [
    "Also allow",
    "agent",
    "command:PREFIX, path:FOLDER, host:NAME, env:NAME or tool:NAME, one on a line.",
    "command:git push",
  ],
  trustFolder: ["Trust the folder", "agent", "Lets the folder’s own hooks run."],
  cli: ["Custom program", "agent", "The agent’s program, and a template of its arguments."],
  timeout: ["Timeout", "limits", "Running time of one attempt, such as 90m, or “none”."],
  deadline: ["Deadline", "limits", "A cron expression. The run stops at its first match.", "0 7 * * *"],
  budget: ["Budget for each run", "limits", "Such as $2 or 500k tokens."],
  maxAttempts: ["Attempts", "limits", "Tries in all."],
  maxRounds: ["Rounds", "limits", "Times the agent may be told to go on, in one attempt."],
  maxUnblocks: ["Steering", "limits", "Times a stuck agent is steered, in one attempt."],
  maxUnreachable: ["Dead rounds", "limits", "Rounds in a row without an answer before the attempt fails."],
  stallAfter: ["Stalled after silence of", "limits"],
  stallThreshold: ["Stalled after repeats", "limits", "The same step again and again, without progress."],
  notify: ["Notify", "results"],
  webhook: ["Webhook", "results", "Called when a run ends."],
  autoArchive: ["Archive when done", "results", "For a task without a schedule."],
  env: ["Environment", "results", "NAME=value, one on a line."],
  keepChildren: ["Keep child processes", "results", "What a command starts may outlive it."],
};

export const commandOnly: FieldName[] = ["command", "shell", "keepChildren"];

/** Typed in a fixed-width font. Settings of the same names are too. */
export const codeFields = ["check", "onlyIf", "allow", "env", "deadline", "args", "command", "cron"];

// In a task's definition:
export const shownApart: FieldName[] = ["title", "prompt", "command", "workdir", "cron", "every"];
export const alwaysShown: FieldName[] = ["agent", "access", "network", "timeout"];
// Whatever widens a run's reach is shown even when it comes from a workspace or the defaults.
export const shownIfInherited: FieldName[] = [
  "env",
  "cli",
  "allow",
  "trustFolder",
  "check",
  "onlyIf",
  "webhook",
  "model",
];

export function exampleOf(name: FieldName) {
  const example = fieldText[name][3];
  return example && t("e.g. {0}", example);
}

const choices = new Map<string, Text>([
  ["once", "Run the latest once"],
  ["skip", "Skip them"],
  ["read-only", "Read only"],
  ["workspace", "Its folder"],
  ["full", "Everything"],
  ["always", "Always"],
  ["failure", "On failure"],
  ["change", "When the outcome changes"],
  ["never", "Never"],
  ["easy-first", "Easy first"],
  ["hard-first", "Hard first"],
  ["system", "Same as the system"],
  ["light", "Light"],
  ["dark", "Dark"],
  ["en", "English"],
  ["zh-CN", "简体中文"],
]);

export function choiceWords(choice: string): string {
  const text = choices.get(choice);
  return text ? t(text) : agentName(choice);
}

/** A variable takes one line, so a value of several is written as a JSON string. */
function unquote(text: string): string {
  try {
    return /^".*\\n.*"$/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

const quote = (value: string) => (value.includes("\n") || unquote(value) !== value ? JSON.stringify(value) : value);

/** A value as it stands in its input. The two halves of cli are two lines. */
export function toText(name: string, value: unknown): string {
  if (value === undefined || value === null) return "";
  if (Array.isArray(value)) return value.join("\n");
  if (typeof value !== "object") return String(value);
  if (name === "cli") return [(value as CLI).command, (value as CLI).args].join("\n");
  return Object.entries(value)
    .map(([key, text]) => `${key}=${quote(text)}`)
    .join("\n");
}

/** The reverse of toText. Go judges the result; this refuses only what cannot be sent. */
export function fromText(name: string, field: Field, text: string): unknown {
  if (!text.trim()) return null;
  if (name === "prompt" || name === "command") return text;
  if (name === "cli") {
    const [command, args] = text.split("\n").map((half) => half.trim());
    return { command, args };
  }
  const lines = text.split("\n").filter((line) => line.trim());
  switch (field.type) {
    case "boolean":
      return text === "true";
    case "array":
      return lines.map((line) => line.trim());
    case "object":
      return Object.fromEntries(
        lines.map((line) => {
          const [, key, value = ""] = /^([^=]+)=(.*)$/.exec(line) ?? [];
          if (!key) throw new Refusal(t("Write each line as NAME=value."), "invalid", name);
          return [key.trim(), unquote(value)];
        }),
      );
    case "string":
      return text.trim();
    default:
      if (!Number.isFinite(Number(text))) throw new Refusal(t("This is not a number."), "invalid", name);
      return Number(text);
  }
}

export function shownValue(name: FieldName, value: unknown): string {
  const text = toText(name, value);
  if (taskFields[name].type === "boolean") return value ? t("Yes") : t("No");
  if (name === "agent" || name === "fallback") return agentName(text);
  return taskFields[name].choices ? choiceWords(text) : text;
}
