import { useState } from "preact/hooks";
import { TextQuestion } from "../dialogs/question";
import type { Result } from "../generated";
import { closeDialog, dialog } from "../state";
import { t } from "../text";

/** Goes on at once, unless the result started from a tag or a commit, and so must be given a branch. */
export function withTarget(result: Result, perform: (into?: string) => void) {
  if (result.into || result.pullRequest) perform();
  else dialog.value = <Target perform={perform} />;
}

function Target({ perform }: { perform: (into: string) => void }) {
  const [into, setInto] = useState("");
  const submit = () => {
    closeDialog();
    perform(into.trim());
  };
  return (
    <TextQuestion
      id="into"
      title={t("Into which branch?")}
      label={t("Branch")}
      verb={t("Go on")}
      about={t("This result did not start from a branch.")}
      value={into}
      onInput={setInto}
      disabled={!into.trim()}
      submit={submit}
    />
  );
}
