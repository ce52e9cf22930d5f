import { call } from "../bridge";
import type { Quit } from "../generated";
import { dialog, status } from "../state";
import { type Text, t } from "../text";
import { Confirm } from "./confirm";

export function confirmQuit() {
  const choice = (runs: NonNullable<Quit["runs"]>, label: Text) => ({
    id: `quit-${runs}`,
    label: t(label),
    danger: runs === "stop",
    perform: () => call("app.quit", { runs }),
  });
  const choices = status.value.running
    ? [choice("stop", "Stop runs and quit"), choice("wait", "Quit when they end")]
    : [choice("leave", "Quit")];
  dialog.value = (
    <Confirm title={t("Quit Errand?")} choices={choices}>
      {t("No task starts until you open Errand again.")}
    </Confirm>
  );
}
