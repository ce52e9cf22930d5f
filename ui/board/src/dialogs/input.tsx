import { useState } from "preact/hooks";
import { call } from "../bridge";
import { Refusal } from "../refusal";
import { formOf } from "../settings/typed";
import { closeDialog, dialog, select } from "../state";
import { t } from "../text";
import { TextQuestion } from "./question";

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
  const [requestId] = useState(() => `input-${Date.now()}-${Math.random()}`); // a second press starts no second run
  const submit = async () => {
    const run = await call("task.run", { name, input, requestId });
    keep();
    closeDialog();
    select({ task: run.task, run: run.id });
  };
  return (
    <TextQuestion
      id="run-input"
      title={t("Run with input")}
      label={t("Input")}
      verb={t("Run now")}
      rows={4}
      about={t("An agent gets it as data or as $ARGUMENTS, and a command on standard input.")}
      value={input}
      onInput={(text) => keep("input", text)}
      submit={submit}
    />
  );
}
