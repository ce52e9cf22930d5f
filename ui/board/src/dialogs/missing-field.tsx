// Asks for what an archived task has lost meanwhile: its workspace, or its preset.
import { useState } from "preact/hooks";
import { call } from "../bridge";
import { Control, Problem } from "../editor/control";
import { labelOf } from "../editor/fields";
import { type TaskDetail, taskFields } from "../generated";
import { Button } from "../parts/button";
import { Dialog } from "../parts/dialog";
import { Refusal } from "../refusal";
import { closeDialog, dialog } from "../state";
import { t } from "../text";

const fields = ["workdir", "agent", "fallback"] as const;

interface Props {
  task: TaskDetail;
  field: (typeof fields)[number];
  perform: () => Promise<unknown>;
}

/** Does what takes a task out of the archive, after asking if Go says that it has to. */
export async function askingIfMissing(name: string, perform: () => Promise<unknown>) {
  try {
    await perform();
  } catch (error) {
    const refusal = Refusal.from(error);
    const field = fields.find((candidate) => candidate === refusal.field);
    if (!field || refusal.code !== "conflict") throw error;
    dialog.value = <MissingField task={await call("task.get", { name })} field={field} perform={perform} />;
  }
}

function MissingField({ task, field, perform }: Props) {
  const [value, setValue] = useState("");
  const [error, setError] = useState<Refusal>();
  const submit = async () => {
    try {
      await call("task.update", { name: task.id, task: { [field]: value.trim() || null } });
    } catch (failure) {
      return setError(Refusal.from(failure));
    }
    closeDialog();
    await askingIfMissing(task.id, perform);
  };
  const isFolder = field === "workdir";
  return (
    <Dialog kind="question" title={isFolder ? t("Choose a folder") : t("Choose an agent")}>
      <div class="sheet-body stack">
        <p class="soft">
          {t(
            isFolder
              ? "This task ran in the workspace “{0}”, which is gone."
              : "This task used the preset “{0}”, which is gone.",
            task[field] ?? "",
          )}
        </p>
        <Control
          id="missing"
          name={field}
          label={labelOf(field)}
          field={taskFields[field]}
          value={value}
          fallback=""
          invalid={!!error}
          onChange={setValue}
        />
        <Problem id="missing" error={error} away={error?.field !== field} />
      </div>
      <div class="sheet-foot">
        <Button label={t("Cancel")} onClick={closeDialog} />
        <Button
          id="confirm"
          look="primary"
          label={t("Save and go on")}
          disabled={isFolder && !value.trim()}
          onClick={submit}
        />
      </div>
    </Dialog>
  );
}
