// The input for one field, shared by the editor and the settings.

import { FolderOpen } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { builtInAgents } from "../agents";
import { call } from "../bridge";
import { rowsFor } from "../format";
import type { Field } from "../generated";
import { Button } from "../parts/button";
import { type Option, Select, Switch } from "../parts/controls";
import { Sentence } from "../parts/sentence";
import type { Refusal } from "../refusal";
import { settings } from "../state";
import { t } from "../text";
import { choiceWords, halvesOf } from "./fields";

export interface ControlProps {
  id: string;
  name: string;
  label: string;
  field: Field;
  value: string;
  /** What holds while the value is empty. Without one, a choice cannot be left empty. */
  fallback?: string;
  example?: string;
  invalid?: boolean;
  /** Done is false while the user is still typing. */
  onChange: (text: string, done: boolean) => void;
  /** Esc was pressed in a text. */
  onCancel?: () => void;
}

export const agentChoices = () => [...new Set([...builtInAgents, ...Object.keys(settings.value.agents)])];

export function Control(props: ControlProps) {
  const { id, name, label, field, value, fallback, onChange } = props;
  if (field.type === "boolean") {
    return <Switch id={id} on={(value || fallback) === "true"} onChange={(on) => onChange(String(on), true)} />;
  }
  const choices = name === "agent" || name === "fallback" ? agentChoices() : field.choices;
  if (choices) {
    const unset = fallback
      ? t("Default ({0})", choiceWords(fallback, field))
      : name === "fallback"
        ? t("None")
        : t("Automatic");
    const options = [...new Set([...choices, value])]
      .filter(Boolean)
      .map((choice): Option<string> => [choice, choiceWords(choice, field)]);
    if (fallback !== undefined) options.unshift(["", unset]);
    return (
      <Select id={id} label={label} value={value} options={options} onChange={(choice) => onChange(choice, true)} />
    );
  }
  if (name === "cli") {
    const [command, args] = halvesOf(value);
    const shared = { ...props, name: "args", field: { type: "string" as const }, fallback: "" };
    return (
      <div class="stack">
        <TextInput
          {...shared}
          example={t("Program")}
          value={command}
          onChange={(text, done) => onChange(`${text}\n${args}`, done)}
        />
        <TextInput
          {...shared}
          id={`${id}-args`}
          label={t("Arguments")}
          example="--print {{prompt}}"
          value={args}
          onChange={(text, done) => onChange(`${command}\n${text}`, done)}
        />
      </div>
    );
  }
  if (name !== "workdir" && name !== "inbox") return <TextInput {...props} />;
  const pick = async () => {
    const { path } = await call("window.pickFolder", { start: value });
    if (path) onChange(path, true);
  };
  return (
    <div class="inline fill">
      <TextInput {...props} />
      <Button id={`${id}-pick`} icon={FolderOpen} label={t("Choose…")} onClick={pick} />
    </div>
  );
}

const rowLength = 70;

function TextInput({ id, name, label, field, value, fallback, example, invalid, onChange, onCancel }: ControlProps) {
  // An input would join a script's lines. Once a box it stays one, or it would lose the focus to the next key.
  const isScript = useRef(!!field.code && value.length > rowLength);
  isScript.current ||= value.includes("\n");
  const isLong = isScript.current || field.type === "array" || field.type === "object" || name === "description";
  const rows = Math.min(rowsFor(value, rowLength) + 1, 8);
  const read = (event: Event) => (event.currentTarget as HTMLInputElement).value;
  const shared = {
    id,
    value,
    "data-testid": id,
    "aria-label": label,
    "aria-invalid": invalid,
    "aria-describedby": `${id}-about`,
    class:
      field.code || name === "args" || name === "command" ? "code" : field.max === undefined ? undefined : "number",
    placeholder: fallback || example,
    spellcheck: false,
    onInput: (event: Event) => onChange(read(event), false),
    onBlur: (event: Event) => onChange(read(event), true),
    onKeyDown: (event: KeyboardEvent) => {
      if (event.isComposing) return;
      if (event.key === "Escape") onCancel?.();
      if (event.key === "Enter" && !isLong) onChange(read(event), true);
    },
  };
  return isLong ? <textarea {...shared} rows={rows} /> : <input {...shared} />;
}

/** Away from the field at fault, the message has to name it. */
export function Problem({ id, error, away }: { id: string; error?: Refusal; away?: boolean }) {
  if (!error) return null;
  return (
    <p class="error" role="alert" data-testid={`${id}-error`}>
      <Sentence text={away ? error.alone : error.besideField} />
    </p>
  );
}

interface RowProps {
  id: string;
  label: string;
  help?: string;
  error?: Refusal;
  children: ComponentChildren;
}

export function FieldRow({ id, label, help, error, children }: RowProps) {
  return (
    <div class={help || error ? "field" : "field plain"}>
      <label for={id}>{label}</label>
      <div class="control">{children}</div>
      <div class="about" id={`${id}-about`}>
        {help && (
          <p class="soft">
            <Sentence text={help} />
          </p>
        )}
        <Problem id={id} error={error} />
      </div>
    </div>
  );
}
