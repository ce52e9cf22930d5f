// Task fields as the user reads and types them. Their words come from the tags in core/task/spec.go.

import { agentName, builtInAgents } from "../agents";
import { type CLI, type Field, type Spec, type TaskField, taskFields } from "../generated";
import { Refusal } from "../refusal";
import { type Text, t } from "../text";

export type FieldName = keyof Spec;
export type Group = TaskField["group"];

export const fieldNames = Object.keys(taskFields) as FieldName[];

/** The folds of the editor. Fields of the group "main" are placed by hand. */
export const groups: Record<Exclude<Group, "main">, Text> = {
  naming: "Name and notes",
  checks: "Checks and private copy",
  items: "One run for each new item",
  flow: "Timing and order",
  agent: "Model and permissions",
  limits: "Limits",
  results: "Results and environment",
};

export const fieldsOf = (group: Group) => fieldNames.filter((name) => taskFields[name].group === group);

export const labelOf = (name: FieldName) => t(taskFields[name].label);

/** The help of the field's flag as a sentence, with what its input takes. */
export function helpOf(name: FieldName): string {
  const { help, type, min = 0, max } = taskFields[name];
  const text = t(help).replace("{agents}", builtInAgents.map(agentName).join(t(", ")));
  const sentence = text.charAt(0).toUpperCase() + text.slice(1);
  if (max !== undefined) return t("{0}. From {1} to {2}.", sentence, min, max);
  const isList = type === "array" || (type === "object" && name !== "cli");
  return t(isList ? "{0}. One on a line." : "{0}.", sentence);
}

export function exampleOf(name: FieldName) {
  const { example } = taskFields[name];
  return example && t("e.g. {0}", example);
}

const settingChoices = new Map<string, Text>([
  ["easy-first", "Easy first"],
  ["hard-first", "Hard first"],
  ["system", "Same as the system"],
  ["light", "Light"],
  ["dark", "Dark"],
  ["en", "English"],
  ["zh-CN", "简体中文"],
]);

export function choiceWords(choice: string, field?: Field): string {
  const text = field?.choiceLabels?.[field.choices?.indexOf(choice) ?? -1] ?? settingChoices.get(choice);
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

export function halvesOf(cli: string): [command: string, args: string] {
  const [command = "", ...args] = cli.split("\n");
  return [command, args.join("\n")];
}

/** The reverse of toText. Go judges the result; this refuses only what cannot be sent. */
export function fromText(name: string, field: Field, text: string): unknown {
  if (!text.trim()) return null;
  if (name === "prompt" || name === "command") return text;
  if (name === "cli") {
    const [command, args] = halvesOf(text).map((half) => half.trim());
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
  return taskFields[name].choices ? choiceWords(text, taskFields[name]) : text;
}
