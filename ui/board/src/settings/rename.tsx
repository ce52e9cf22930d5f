import { useState } from "preact/hooks";
import { call } from "../bridge";
import { Problem } from "../editor/control";
import { Button } from "../parts/button";
import { Dialog } from "../parts/dialog";
import { Refusal } from "../refusal";
import { closeDialog, settings } from "../state";
import { t } from "../text";
import { dropTyped, sought } from "./typed";

/** Renames a preset or a workspace. */
export function Rename({ path, name }: { path: string; name: string }) {
  const [to, setTo] = useState(name);
  const [error, setError] = useState<Refusal>();
  const submit = async () => {
    try {
      settings.value = await call("settings.rename", { from: path, to });
      dropTyped(path);
      closeDialog();
      sought.value = path.slice(0, -name.length) + to.trim();
    } catch (failure) {
      setError(Refusal.from(failure));
    }
  };
  return (
    <Dialog kind="question" title={t("Rename “{0}”", name)}>
      <div class="sheet-body stack">
        <input
          data-focus
          data-testid="new-name"
          aria-label={t("Name")}
          spellcheck={false}
          value={to}
          onInput={(event) => setTo(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.isComposing && submit()}
        />
        <p class="soft">{t("Its tasks follow. Task files and inbox folders that have the old name do not.")}</p>
        <Problem id="new-name" error={error} />
      </div>
      <div class="sheet-foot">
        <Button label={t("Cancel")} onClick={closeDialog} />
        <Button id="confirm" look="primary" label={t("Save")} onClick={submit} />
      </div>
    </Dialog>
  );
}
