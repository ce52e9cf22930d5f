// Small inputs, each a native control with the board's look.
import { ChevronDown, Search } from "lucide-preact";
import { useId } from "preact/hooks";
import { type Text, t } from "../text";
import { focusSibling } from "./focus";

export type Option<V> = readonly [value: V, label: string];

interface Choice<V> {
  id: string;
  label: string;
  value: V;
  options: readonly Option<V>[];
  onChange: (value: V) => void;
}

export function Select<V extends string>({ id, label, value, options, onChange }: Choice<V>) {
  return (
    <span class="select">
      <select
        id={id}
        data-testid={id}
        aria-label={label}
        value={value}
        onChange={(e) => onChange(e.currentTarget.value as V)}
      >
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}

export function Segments<V extends string>({ id, label, value, options, onChange }: Choice<V>) {
  const group = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option} data-testid={`${id}-${option}`}>
          <input type="radio" name={group} checked={option === value} onChange={() => onChange(option)} />
          <span>{text}</span>
        </label>
      ))}
    </div>
  );
}

export function Tabs<V extends string>({ id, label, value, options, onChange }: Choice<V>) {
  const keyDown = (event: KeyboardEvent) => {
    const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (by) focusSibling(event.currentTarget as Element, by)?.click();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={keyDown}>
      {options.map(([option, text]) => (
        <button
          key={option}
          type="button"
          role="tab"
          aria-selected={option === value}
          tabIndex={option === value ? 0 : -1}
          data-testid={`${id}-${option}`}
          onClick={() => onChange(option)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

export function Switch({ id, on, onChange }: { id: string; on: boolean; onChange: (on: boolean) => void }) {
  return (
    <button
      type="button"
      role="switch"
      class="switch"
      id={id}
      data-testid={id}
      aria-checked={on}
      onClick={() => onChange(!on)}
    />
  );
}

export function SearchBox({ id, label, value, onChange }: Omit<Choice<string>, "options">) {
  const keyDown = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || event.isComposing || !value) return;
    event.preventDefault();
    event.stopPropagation();
    onChange("");
  };
  return (
    <label class="search">
      <Search />
      <input
        type="search"
        data-testid={id}
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={keyDown}
      />
    </label>
  );
}

export function Meter({ share, tone }: { share: number; tone?: string }) {
  return (
    <span class="meter" data-tone={tone ?? "accent"}>
      <i style={{ width: `${Math.min(share, 1) * 100}%` }} />
    </span>
  );
}

export function optionsOf<V extends string>(labels: Record<V, Text>): Option<V>[] {
  return (Object.keys(labels) as V[]).map((value) => [value, t(labels[value])]);
}

export function setter<V>(signal: { value: V }) {
  return (value: V) => {
    signal.value = value;
  };
}
