// What a run changed, in its copy or in the checkout.
import { CircleAlert, Copy, FileDiff, FolderGit2, GitBranch } from "lucide-preact";
import { copy } from "../actions";
import { DiffView } from "../diff/diff";
import type { Checkpoint, RunDetail } from "../generated";
import { Button } from "../parts/button";
import { Empty, Pending } from "../parts/empty";
import { Note } from "../parts/note";
import { useAnswer } from "../query";
import { branchOf, FateNote } from "../review/fate";
import { say, t } from "../text";
import { Paths } from "./paths";
import { UndoButton } from "./undo";

export function Changes({ run }: { run: RunDetail }) {
  const { checkpoint } = run;
  const branch = branchOf(run);
  // Git is asked again when a round ends, not on every change in the app.
  const request = checkpoint?.problem ? null : { run: run.id };
  const { data, error } = useAnswer("run.diff", request, 0, `${run.state} ${run.rounds}`);
  if (checkpoint?.problem)
    return (
      <Empty
        icon={CircleAlert}
        title={t("This run’s changes are not known")}
        text={say(checkpoint.problemPhrase, checkpoint.problem)}
      />
    );
  if (!data) return <Pending error={error} />;
  if (data.files.length === 0 && !checkpoint?.undoable && !checkpoint?.notHeld)
    return <Empty icon={FileDiff} title={t("No files were changed")} />;
  const head = (
    <div class="stack changes-head">
      {(checkpoint || branch) && (
        <div class="inline soft">
          {checkpoint ? <FolderGit2 /> : <GitBranch />}
          <code title={checkpoint?.checkout}>{checkpoint?.checkout ?? branch}</code>
          {branch && (
            <Button look="icon" icon={Copy} label={t("Copy the branch’s name")} onClick={() => copy(branch)} />
          )}
          <span class="spacer" />
          {checkpoint?.undoable && <UndoButton run={run.id} undone={!!checkpoint.undone} />}
        </div>
      )}
      {run.fate && <FateNote run={run} fate={run.fate} />}
      {checkpoint?.undone && <Note id="undone">{t("These changes have been undone.")}</Note>}
    </div>
  );
  return <DiffView id="changes" diff={data} above={head} below={checkpoint && <Unseen checkpoint={checkpoint} />} />;
}

/** What a checkpoint's diff does not show. */
function Unseen({ checkpoint }: { checkpoint: Checkpoint }) {
  return (
    <>
      <Paths
        id="ignored"
        title={t("Also changed, and ignored by git")}
        paths={checkpoint.ignored}
        more={checkpoint.moreIgnored}
      />
      <Paths id="not-held" title={t("Not in the checkpoint")} paths={checkpoint.notHeld} more={checkpoint.moreNotHeld}>
        {t("These are too large, unreadable or repositories of their own. Undo cannot bring them back.")}
      </Paths>
    </>
  );
}
