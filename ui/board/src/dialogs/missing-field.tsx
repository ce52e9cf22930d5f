// Asks for what an archived task has lost meanwhile: its workspace, or its preset.

import { useState } from "preact/hooks";
import { call } from "../bridge";
import { Control, Problem } from "../editor/control";
import { labelOf } from "../editor/fields";
import { type TaskDetail, taskFields } from "../generated";
import { Refusal } from "../refusal";
import { attempt, closeDialog, dialog } from "../state";
import { t } from "../text";
import { Question } from "./question";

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
  const submit = async () => {
    await call("task.update", { name: task.id, task: { [field]: value.trim() || null } });
    closeDialog();
    await attempt(() => askingIfMissing(task.id, perform));
  };
  const isFolder = field === "workdir";
  const gone = isFolder
    ? "This task ran in the workspace “{0}”, which is gone."
    : "This task used the preset “{0}”, which is gone.";
  return (
    <Question
      title={isFolder ? t("Choose a folder") : t("Choose an agent")}
      verb={t("Save and go on")}
      value={value}
      disabled={isFolder && !value.trim()}
      submit={submit}
    >
      {(refusal) => (
        <>
          <p class="soft">{t(gone, task[field] ?? "")}</p>
          <Control
            id="missing"
            name={field}
            label={labelOf(field)}
            field={taskFields[field]}
            value={value}
            fallback=""
            invalid={!!refusal}
            onChange={setValue}
          />
          <Problem id="missing" error={refusal} away={refusal?.field !== field} />
        </>
      )}
    </Question>
  );
}
