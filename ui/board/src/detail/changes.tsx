// What a run changed, in its copy or in the checkout.
import { ChevronRight, CircleAlert, Copy, FileDiff, FolderGit2, GitBranch } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { copy } from "../actions";
import type { ChangedFile, Checkpoint, Diff, RunDetail } from "../generated";
import { Button } from "../parts/button";
import { Empty, Note, Pending } from "../parts/empty";
import { Scroll } from "../parts/scroll";
import { useAnswer } from "../query";
import { t } from "../text";
import { hunksByPath } from "./patch";
import { mostListed, Paths } from "./paths";
import { UndoButton } from "./undo";

export function Changes({ run }: { run: RunDetail }) {
  const { branch, checkpoint } = run;
  // Git is asked again when a round ends, not on every change in the app.
  const request = checkpoint?.problem ? null : { run: run.id };
  const { data, error } = useAnswer("run.diff", request, 0, `${run.state} ${run.rounds}`);
  if (checkpoint?.problem)
    return <Empty icon={CircleAlert} title={t("This run’s changes are not known")} text={checkpoint.problem} />;
  if (!data) return <Pending error={error} />;
  if (data.files.length === 0 && !checkpoint?.undoable && !checkpoint?.notHeld)
    return <Empty icon={FileDiff} title={t("No files were changed")} />;
  return (
    <Scroll id="changes" label={t("Changes")}>
      <div class="inline soft changes-head">
        {checkpoint ? <FolderGit2 /> : <GitBranch />}
        <code title={checkpoint?.checkout}>{checkpoint?.checkout ?? branch}</code>
        {branch && <Button look="icon" icon={Copy} label={t("Copy the branch’s name")} onClick={() => copy(branch)} />}
        <span class="spacer" />
        <span class="cell">{t("{0} {file|files}", data.files.length)}</span>
        {checkpoint?.undoable && <UndoButton run={run.id} undone={!!checkpoint.undone} />}
      </div>
      {checkpoint?.undone && <Note id="undone">{t("These changes have been undone.")}</Note>}
      <Files diff={data} />
      {checkpoint && <Unseen checkpoint={checkpoint} />}
    </Scroll>
  );
}

function Files({ diff }: { diff: Diff }) {
  const hunks = useMemo(() => hunksByPath(diff.patch), [diff]);
  const small = diff.patch.length < 40_000;
  return (
    <>
      {(diff.truncated || diff.files.length > mostListed) && (
        <Note>{t("The changes are too large to show in full. Open the folder to see them all.")}</Note>
      )}
      {diff.files.slice(0, mostListed).map((file) => (
        <File key={file.path} file={file} hunks={hunks.get(file.path)} startsOpen={small} />
      ))}
    </>
  );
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

const lineKinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

function File({ file, hunks, startsOpen }: { file: ChangedFile; hunks?: string; startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details class="file" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        <code>{file.path}</code>
        {file.binary && <span class="soft">{t("binary")}</span>}
        {file.added > 0 && <span data-tone="ok">+{file.added}</span>}
        {file.removed > 0 && <span data-tone="bad">−{file.removed}</span>}
      </summary>
      {open && hunks && (
        <pre>
          {hunks.split(/\r?\n/).map((line, index) => (
            <span key={index} class={lineKinds[line.charAt(0)]}>
              {`${line}\n`}
            </span>
          ))}
        </pre>
      )}
    </details>
  );
}
