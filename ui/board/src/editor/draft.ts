// A task while it is being written. Every field is text here, exactly as it was typed.

import { type Patch, type ScheduleField, scheduleFields, type TaskDetail, taskFields } from "../generated";
import { settings } from "../state";
import { t } from "../text";
import { hour, typedTime, usableZone } from "../time";
import { type FieldName, fieldNames, fromText, toText } from "./fields";

export type When = "queue" | ScheduleField;
type Values = Partial<Record<FieldName, string>>;

export interface Draft {
  /** The id of the task being edited, or "" for a new one. Unlike a name, it never passes to another task. */
  id: string;
  kind: "agent" | "command";
  when: When;
  values: Values;
  /** What the draft began as. A field that still reads the same keeps its exact value. */
  base: Patch;
  /** A template is about a project, so it makes no sense in an empty folder. */
  needsFolder?: boolean;
  /** The unsaved new task that a copy or a template pushed aside. It comes back after this one. */
  displaced?: Draft;
}

/** The zone in which Go reads a task's times, unless that is the system's. */
export function zoneOf({ timezone, workdir }: Pick<Patch, "timezone" | "workdir">): string | undefined {
  const { defaults, workspaces } = settings.value;
  const workspace = workspaces[workdir?.trim() || defaults.workdir || ""];
  return timezone?.trim() || workspace?.timezone || defaults.timezone;
}

export function draftOf(id: string, base: Patch): Draft {
  const values: Values = {};
  for (const field of fieldNames) {
    if (base[field] !== undefined) values[field] = startingText(field, base);
  }
  if (base.command) values.shell = String(base.shell === true);
  const when = scheduleFields.find((field) => base[field]) ?? "queue";
  return { id, kind: base.command ? "command" : "agent", when, values, base };
}

export const withValue = (draft: Draft, field: FieldName, text: string): Draft => ({
  ...draft,
  values: { ...draft.values, [field]: text },
});

/** A kind of schedule starts from a likely value, the first time that it is chosen. */
export function withWhen(draft: Draft, when: When): Draft {
  if (when === "queue" || draft.values[when]) return { ...draft, when };
  const at = typedTime(new Date(Date.now() + hour), usableZone(zoneOf(draft.values)));
  const likely: Values = { at, every: "1h", cron: "0 9 * * *" };
  return withValue({ ...draft, when }, when, likely[when] ?? taskFields[when].example ?? "");
}

function startingText(field: FieldName, base: Patch): string {
  if (field === "command" && Array.isArray(base.command)) return base.command.join(" "); // a template's plain words
  if (field === "at" && base.at && Date.parse(base.at)) return typedTime(new Date(base.at), usableZone(zoneOf(base)));
  return toText(field, base[field]);
}

export function baseOf(task: TaskDetail): Patch {
  const set = fieldNames.filter((field) => task[field] !== undefined);
  return { ...Object.fromEntries(set.map((field) => [field, task[field]])), command: task.commandLine };
}

export const copyOf = (task: TaskDetail) =>
  draftOf("", { ...baseOf(task), name: undefined, title: t("{0} (copy)", task.effective.title ?? "") });

/** The fields that the user has typed in, also those that another kind of task or schedule now hides. */
export function editedFields(draft: Draft): FieldName[] {
  const { values } = draftOf(draft.id, draft.base);
  return fieldNames.filter((field) => (draft.values[field] ?? "") !== (values[field] ?? ""));
}

/** Carries the user's edits over to the task as it is now, which may have changed since they were left. */
export function rebase(left: Draft, base: Patch): Draft {
  const before = draftOf(left.id, left.base);
  const now = draftOf(left.id, base);
  const edited = editedFields(left);
  const shown = edited.filter((field) => applies(field, left));
  const kindChosen = left.kind !== before.kind || shown.includes("prompt") || shown.includes("command");
  const whenChosen = left.when !== before.when || shown.some((field) => field === left.when);
  const chosen = { kind: kindChosen ? left.kind : now.kind, when: whenChosen ? left.when : now.when };
  // What was hidden is kept too, but must not come out over a value that the task has gained.
  const carried = edited.filter((field) => shown.includes(field) || !applies(field, chosen));
  return carried.reduce((draft, field) => withValue(draft, field, left.values[field] ?? ""), { ...now, ...chosen });
}

export function applies(field: FieldName, { kind, when }: Pick<Draft, "kind" | "when">): boolean {
  if (scheduleFields.some((name) => name === field)) return field === when;
  if (taskFields[field].commandOnly) return kind === "command";
  return kind === "agent" || !(field === "prompt" || taskFields[field].agentOnly);
}

/** Until the user chooses, a line goes through the shell if it is written for one. */
export const usesShell = ({ values }: Draft) =>
  values.shell ? values.shell === "true" : /[|&;<>$`*?~(\n]|^\w+=/.test(values.command ?? "");

function textOf(field: FieldName, draft: Draft): string {
  if (!applies(field, draft)) return "";
  if (field === "shell") return usesShell(draft) ? "true" : "";
  return draft.values[field] ?? "";
}

const untouched = (field: FieldName, draft: Draft) => textOf(field, draft) === startingText(field, draft.base);

/** Whether discarding it would lose anything. */
export const isChanged = (draft: Draft) =>
  editedFields(draft).length > 0 || !fieldNames.every((field) => untouched(field, draft));

/** The time is shown without its offset, so in another zone the same text is another moment. */
export const setsTime = (draft: Draft) =>
  draft.when === "at" && (!untouched("at", draft) || zoneOf(draft.values) !== zoneOf(draft.base));

/** The fields to send: all of a new task's, and only the changed ones of an edit. */
export function patchOf(draft: Draft): Patch {
  const patch: Record<string, unknown> = {};
  for (const field of fieldNames) {
    if (!untouched(field, draft) || (field === "at" && setsTime(draft)))
      patch[field] = fromText(field, taskFields[field], textOf(field, draft));
    else if (!draft.id) patch[field] = draft.base[field];
  }
  return patch;
}
