// In a run's details: what has become of its result, and the way to review it or take that back.
import { GitMerge, Undo2 } from "lucide-preact";
import { call } from "../bridge";
import { Confirm } from "../dialogs/confirm";
import type { Fate, RunDetail } from "../generated";
import { Button } from "../parts/button";
import { Note } from "../parts/note";
import { Sentence } from "../parts/sentence";
import { dialog, go } from "../state";
import { sayAlone, t } from "../text";

/** A result's branch goes when it no longer waits. */
export const branchOf = ({ branch, fate }: RunDetail) => (!fate || fate.stage === "waiting" ? branch : undefined);

export function FateNote({ run, fate }: { run: RunDetail; fate: Fate }) {
  const waits = fate.stage === "waiting";
  const said = sayAlone(fate.note?.phrase, fate.note?.message) || (waits && t("It waits for review."));
  if (!said) return null;
  const ask = async () => {
    const { plan, takes, redo, branch = "" } = await call("run.undo", { run: run.id, preview: true });
    const perform = () => call("run.undo", { run: run.id, plan });
    const title =
      takes === "discard"
        ? t("Bring this result back?")
        : redo
          ? t("Bring this run’s changes back?")
          : t("Undo this merge?");
    dialog.value = (
      <Confirm title={title} choices={[{ id: "confirm", label: redo ? t("Redo") : t("Undo"), perform }]}>
        {takes === "discard" ? t("It will wait for review again.") : t("{0} gets a commit that does so.", branch)}
      </Confirm>
    );
  };
  return (
    <Note id="fate">
      <span>
        <Sentence text={said} />
      </span>
      {waits && (
        <Button
          id="open-review"
          icon={GitMerge}
          label={t("Review")}
          onClick={() => go("review", { task: run.task, run: run.id })}
        />
      )}
      {fate.undoable && (
        <Button id="undo-fate" icon={Undo2} label={fate.stage === "reverted" ? t("Redo…") : t("Undo…")} onClick={ask} />
      )}
    </Note>
  );
}
