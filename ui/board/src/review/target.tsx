import { useState } from "preact/hooks";
import type { Result } from "../generated";
import { Button } from "../parts/button";
import { Dialog } from "../parts/dialog";
import { closeDialog, dialog } from "../state";
import { t } from "../text";

/** Goes on at once, unless the result started from a tag or a commit, and so must be given a branch. */
export function withTarget(result: Result, perform: (into?: string) => void) {
  if (result.into || result.pullRequest) perform();
  else dialog.value = <Question perform={perform} />;
}

function Question({ perform }: { perform: (into: string) => void }) {
  const [into, setInto] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    if (!into.trim()) return;
    closeDialog();
    perform(into.trim());
  };
  return (
    <Dialog kind="question" title={t("Into which branch?")}>
      <form onSubmit={submit}>
        <label class="sheet-body stack">
          <span class="soft">{t("This result did not start from a branch.")}</span>
          <input
            class="code"
            data-focus
            data-testid="into"
            spellcheck={false}
            value={into}
            onInput={(event) => setInto(event.currentTarget.value)}
          />
        </label>
        <div class="sheet-foot">
          <Button label={t("Cancel")} onClick={closeDialog} />
          <button type="submit" class="button primary" disabled={!into.trim()}>
            {t("Go on")}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
