import { useState } from "preact/hooks";
import { call } from "../bridge";
import { Button, isSubmitKey, withCommandKey } from "../parts/button";
import { Dialog } from "../parts/dialog";
import { Refusal } from "../refusal";
import { formOf } from "../settings/typed";
import { closeDialog, dialog, select } from "../state";
import { t } from "../text";

export function askForInput(name: string) {
  dialog.value = <InputDialog name={name} />;
}

/** Turns the refusal to run a prompt without its arguments into the question for them. */
export const askIfInputLacks = (name: string) => (error: unknown) => {
  if (Refusal.from(error).field !== "input") throw error;
  askForInput(name);
};

function InputDialog({ name }: { name: string }) {
  const [{ input = "" }, keep] = formOf(`input.${name}`);
  const [refusal, setRefusal] = useState<Refusal>();
  const [requestId] = useState(() => `input-${Date.now()}-${Math.random()}`); // a second press starts no second run
  const submit = async () => {
    try {
      const run = await call("task.run", { name, input, requestId });
      keep();
      closeDialog();
      select({ task: run.task, run: run.id });
    } catch (error) {
      setRefusal(Refusal.from(error));
    }
  };
  return (
    <Dialog kind="question" title={t("Run with input")} onKeyDown={(event) => isSubmitKey(event) && submit()}>
      <div class="sheet-body stack">
        <textarea
          data-focus
          data-testid="run-input"
          aria-label={t("Input")}
          rows={4}
          spellcheck={false}
          value={input}
          onInput={(event) => {
            keep("input", event.currentTarget.value);
            setRefusal(undefined);
          }}
        />
        <p class={refusal ? "error two-lines" : "soft two-lines"} aria-live="polite">
          {refusal?.besideField ?? t("An agent gets it as data or as $ARGUMENTS, and a command on standard input.")}
        </p>
      </div>
      <div class="sheet-foot">
        <Button label={t("Cancel")} onClick={closeDialog} />
        <Button id="confirm" look="primary" label={t("Run now")} hint={withCommandKey("↵")} onClick={submit} />
      </div>
    </Dialog>
  );
}
