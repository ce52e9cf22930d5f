import { useState } from "preact/hooks";
import { call } from "../bridge";
import type { Task } from "../generated";
import { useAnswer } from "../query";
import { closeDialog } from "../state";
import { t } from "../text";
import { hour, previewTime, systemZone, typedTime } from "../time";
import { TextQuestion } from "./question";

export function NextTimeDialog({ task }: { task: Task }) {
  const [at, setAt] = useState(typedTime(new Date(task.nextRunAt ?? Date.now() + hour)));
  const timezone = systemZone(); // as shown, whatever the default for tasks
  const preview = useAnswer("schedule.preview", { at, timezone }, 100);
  const time = preview.data?.times[0];
  const submit = async () => {
    const [next = null] = (await call("schedule.preview", { at, timezone })).times;
    await call("task.setNext", { name: task.id, at: next });
    closeDialog();
  };
  return (
    <TextQuestion
      id="next-time"
      title={t("Set the next time")}
      label={t("Date and time")}
      verb={t("Save")}
      about={time ? `${previewTime(time, timezone)} (${timezone})` : undefined}
      error={preview.error}
      value={at}
      onInput={setAt}
      submit={submit}
    />
  );
}
