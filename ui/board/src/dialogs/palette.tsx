import { Search } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { type Action, selectedActions } from "../actions";
import { templateActions } from "../editor/templates";
import { keyName } from "../parts/button";
import { Dialog } from "../parts/dialog";
import { rowLook } from "../parts/outcome";
import { useAnswer } from "../query";
import { wordsOf } from "../search";
import { settingActions } from "../settings/settings";
import { attempt, closeDialog, go } from "../state";
import { type Text, t } from "../text";

export function Palette({ appActions }: { appActions: () => Action[] }) {
  const [text, setText] = useState("");
  const [cursor, setCursor] = useState(0);
  const words = wordsOf(text);
  const tasks = useAnswer("task.rows", words.length ? { text: text.trim(), archived: "also", limit: 8 } : null);
  const templates = useAnswer("window.templates", {}).data?.templates ?? [];

  const isInLabel = ({ label }: Action) => words.every((word) => label.toLowerCase().includes(word));
  const matching = (group: Text, actions: Action[]) =>
    actions
      .filter(({ id, label, keywords = "" }) =>
        words.every((word) => `${label} ${t(group)} ${id} ${keywords}`.toLowerCase().includes(word)),
      )
      .sort((a, b) => Number(isInLabel(b)) - Number(isInLabel(a)))
      .map((action) => ({ ...action, group }));
  // Tasks come last: they arrive later, and must not move what the user is about to choose.
  const found = [
    ...matching("This task", selectedActions.value),
    ...matching("Errand", appActions()),
    ...(words.length
      ? [...matching("Settings", settingActions()), ...matching("Template", templateActions(templates))]
      : []),
    ...(tasks.data?.rows ?? []).map((row) => ({
      id: `task-${row.name}`,
      label: row.title || row.name,
      icon: rowLook(row).icon,
      key: undefined,
      group: "Task" as const,
      perform: () => go("tasks", { task: row.name }),
    })),
  ];
  const active = Math.min(cursor, found.length - 1);
  useLayoutEffect(() => document.getElementById(`command-${active}`)?.scrollIntoView({ block: "nearest" }), [active]);

  const choose = (action?: Action) => {
    if (!action) return;
    closeDialog();
    attempt(action.perform);
  };
  const keyDown = (event: KeyboardEvent) => {
    const by = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (event.isComposing || (by === undefined && event.key !== "Enter")) return;
    event.preventDefault();
    if (by === undefined) choose(found[active]);
    else setCursor((active + by) % found.length || 0);
  };
  return (
    <Dialog kind="palette" title={t("Commands")} bare onKeyDown={keyDown}>
      <label class="palette-input">
        <Search />
        <input
          data-focus
          data-testid="palette-input"
          role="combobox"
          aria-expanded
          aria-controls="commands"
          aria-activedescendant={active >= 0 ? `command-${active}` : undefined}
          aria-label={t("Type a command or a task’s name")}
          placeholder={t("Type a command or a task’s name")}
          spellcheck={false}
          value={text}
          onInput={(event) => {
            setText(event.currentTarget.value);
            setCursor(0);
          }}
        />
      </label>
      <div id="commands" class="menu" role="listbox" aria-label={t("Commands")} hidden={found.length === 0}>
        {found.map((action, index) => (
          <button
            key={action.id}
            id={`command-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            data-testid={`command-${action.id}`}
            onMouseMove={() => setCursor(index)}
            onClick={() => choose(action)}
          >
            <action.icon />
            <span>{action.label}</span>
            {action.group !== "Errand" && <small>{t(action.group)}</small>}
            {action.key && <kbd>{keyName(action.key)}</kbd>}
          </button>
        ))}
      </div>
      {found.length === 0 && <p class="empty">{t("Nothing matches")}</p>}
    </Dialog>
  );
}
