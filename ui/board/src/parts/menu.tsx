import { Ellipsis } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Action } from "../actions";
import { attempt } from "../state";
import { t } from "../text";
import { keyName } from "./button";
import { focusSibling } from "./focus";

export function Menu({ actions }: { actions: Action[] }) {
  const [open, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => list.current?.querySelector("button")?.focus(), [open]);
  const close = () => {
    setOpen(false);
    opener.current?.focus();
  };
  const keyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" || event.key === " ") return;
    event.preventDefault();
    if (event.key === "Escape" || event.key === "Tab") close();
    if (event.key === "ArrowDown" && list.current) focusSibling(list.current, 1);
    if (event.key === "ArrowUp" && list.current) focusSibling(list.current, -1);
  };
  return (
    <div class="menu-anchor">
      <button
        ref={opener}
        type="button"
        class="button icon"
        aria-label={t("More actions")}
        title={t("More actions")}
        aria-haspopup="menu"
        aria-expanded={open}
        data-testid="more"
        onClick={() => setOpen(!open)}
      >
        <Ellipsis />
      </button>
      {open && <div class="menu-shade" aria-hidden="true" onClick={close} />}
      {open && (
        <div ref={list} class="menu" role="menu" onKeyDown={keyDown}>
          {actions.map(({ id, label, icon: Icon, perform, key, danger }) => (
            <button
              key={id}
              type="button"
              role="menuitem"
              data-testid={`action-${id}`}
              data-tone={danger ? "bad" : undefined}
              onClick={() => {
                close();
                attempt(perform);
              }}
            >
              <Icon />
              <span>{label}</span>
              {key && <kbd>{keyName(key)}</kbd>}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
