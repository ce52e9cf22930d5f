// Taking back a run in the checkout, after a look at all that this would do.
import { Redo2, Undo2 } from "lucide-preact";
import { call } from "../bridge";
import { Confirm } from "../dialogs/confirm";
import type { Undo, UndoFile } from "../generated";
import { Button } from "../parts/button";
import { Note } from "../parts/note";
import { dialog, toast } from "../state";
import { type Text, t } from "../text";
import { Paths } from "./paths";

export function UndoButton({ run, undone }: { run: number; undone: boolean }) {
  const ask = async () => {
    const plan = await call("run.undo", { run, preview: true });
    if (plan.nothing) toast.value = { text: t("There is nothing to take back") };
    else dialog.value = <UndoPlan plan={plan} />;
  };
  return <Button id="undo-run" icon={undone ? Redo2 : Undo2} label={undone ? t("Redo…") : t("Undo…")} onClick={ask} />;
}

const fileGroups: [UndoFile["action"], Text][] = [
  ["restore", "Files to restore"],
  ["merge", "Files to restore, keeping your later edits"],
  ["delete", "Files to delete"],
  ["index", "Changed only in git"],
];

function UndoPlan({ plan }: { plan: Undo }) {
  const perform = async () => {
    await call("run.undo", { run: plan.run, plan: plan.plan });
    toast.value = { text: plan.redo ? t("The run’s changes are back") : t("The run is undone") };
  };
  return (
    <Confirm
      title={plan.redo ? t("Bring this run’s changes back?") : t("Undo this run?")}
      choices={[{ id: "confirm", label: plan.redo ? t("Redo") : t("Undo"), perform }]}
    >
      {t("What you have done since is kept. Anything that you edited during the run is among these.")}
      {plan.resumed && <Note>{t("This finishes an undo that was cut short.")}</Note>}
      {plan.filesOnly && (
        <Note tone="warn">{t("The .git folder is damaged or was replaced, so only files are restored.")}</Note>
      )}
      {fileGroups.map(([action, title]) => (
        <Paths
          key={action}
          id={`undo-${action}`}
          title={t(title)}
          paths={plan.files.filter((file) => file.action === action).map((file) => file.path)}
        />
      ))}
      <Paths title={t("Commits to revert")} paths={plan.commits} />
      <Paths title={t("Branch that gets a commit")} paths={plan.branch ? [plan.branch] : []} />
      <Paths title={t("Branch to switch to")} paths={plan.switchTo ? [plan.switchTo] : []} />
      <Paths title={t("Branches, tags and stashes to bring back")} paths={plan.refs} />
      <Paths title={t("Changed, and left as it is")} paths={plan.left} />
      <Paths title={t("Not in the checkpoint")} paths={plan.notHeld} />
    </Confirm>
  );
}
