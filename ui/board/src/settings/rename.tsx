import { useState } from "preact/hooks";
import { call } from "../bridge";
import { TextQuestion } from "../dialogs/question";
import { closeDialog, settings } from "../state";
import { t } from "../text";
import { dropTyped, sought } from "./typed";

/** Renames a preset or a workspace. */
export function Rename({ path, name }: { path: string; name: string }) {
  const [to, setTo] = useState(name);
  const submit = async () => {
    settings.value = await call("settings.rename", { from: path, to });
    dropTyped(path);
    closeDialog();
    sought.value = path.slice(0, -name.length) + to.trim();
  };
  return (
    <TextQuestion
      id="new-name"
      title={t("Rename “{0}”", name)}
      label={t("Name")}
      verb={t("Save")}
      about={t("Its tasks follow. Task files and inbox folders that have the old name do not.")}
      value={to}
      onInput={setTo}
      submit={submit}
    />
  );
}
