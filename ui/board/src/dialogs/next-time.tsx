import { useState } from "preact/hooks";
import { call } from "../bridge";
import type { Task } from "../generated";
import { Button } from "../parts/button";
import { Dialog } from "../parts/dialog";
import { useAnswer } from "../query";
import { Refusal } from "../refusal";
import { closeDialog } from "../state";
import { t } from "../text";
import { hour, previewTime, systemZone, typedTime } from "../time";

export function NextTimeDialog({ task }: { task: Task }) {
  const [at, setAt] = useState(typedTime(new Date(task.nextRunAt ?? Date.now() + hour)));
  const [refusal, setRefusal] = useState<Refusal>();
  const timezone = systemZone(); // as shown, whatever the default for tasks
  const preview = useAnswer("schedule.preview", { at, timezone }, 100);
  const time = preview.data?.times[0];
  const problem = refusal ?? preview.error;
  const submit = async () => {
    try {
      const [next = null] = (await call("schedule.preview", { at, timezone })).times;
      await call("task.setNext", { name: task.id, at: next });
      closeDialog();
    } catch (error) {
      setRefusal(Refusal.from(error));
    }
  };
  return (
    <Dialog kind="question" title={t("Set the next time")}>
      <div class="sheet-body stack">
        <input
          data-focus
          data-testid="next-time"
          aria-label={t("Date and time")}
          value={at}
          onInput={(event) => {
            setAt(event.currentTarget.value);
            setRefusal(undefined);
          }}
          onKeyDown={(event) => event.key === "Enter" && !event.isComposing && submit()}
        />
        <p class={problem ? "error two-lines" : "soft two-lines"} aria-live="polite">
          {problem?.besideField ?? (time && `${previewTime(time, timezone)} (${timezone})`)}
        </p>
      </div>
      <div class="sheet-foot">
        <Button label={t("Cancel")} onClick={closeDialog} />
        <Button id="confirm" look="primary" label={t("Save")} onClick={submit} />
      </div>
    </Dialog>
  );
}
