import type { ComponentChildren } from "preact";
import { Button } from "../parts/button";
import { Dialog } from "../parts/dialog";
import { closeDialog } from "../state";
import { t } from "../text";

interface Props {
  title: string;
  choices: { id: string; label: string; danger?: boolean; perform: () => unknown }[];
  children: ComponentChildren;
}

export function Confirm({ title, choices, children }: Props) {
  return (
    <Dialog kind="question" title={title}>
      <div class="sheet-body soft">{children}</div>
      <div class="sheet-foot">
        <button type="button" class="button" data-focus data-testid="cancel" onClick={closeDialog}>
          {t("Cancel")}
        </button>
        {choices.map(({ id, label, danger, perform }) => (
          <Button
            key={id}
            id={id}
            label={label}
            look={danger ? "danger" : "primary"}
            onClick={() => {
              closeDialog();
              return perform();
            }}
          />
        ))}
      </div>
    </Dialog>
  );
}
