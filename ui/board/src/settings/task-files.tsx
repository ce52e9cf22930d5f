// All tasks as a folder of files: what `errand export --all` and `errand apply` do.
import { useState } from "preact/hooks";
import { call, type ReplyOf } from "../bridge";
import { Control, FieldRow } from "../editor/control";
import type { Application, Applied, AppliedRow } from "../generated";
import { Button } from "../parts/button";
import { Card } from "../parts/card";
import { Note } from "../parts/note";
import { Sentence } from "../parts/sentence";
import { Refusal } from "../refusal";
import { say, type Text, t } from "../text";
import { formOf } from "./typed";

type Exported = ReplyOf<"window.exportTasks">;

interface Result {
  folder?: string;
  exported?: Exported;
  applied?: Applied;
  /** The files as the preview read them. Only these are applied, whatever the folder holds by then. */
  previewed?: Application;
  error?: Refusal;
}

export function TaskFiles() {
  const [{ folder: typed = "" }, keep] = formOf("task-files");
  const [result, setResult] = useState<Result>({});
  const folder = typed.trim();
  const { exported, applied, previewed, error }: Result = result.folder === folder ? result : {};
  const show = (work: () => Promise<Result>) => async () =>
    setResult({ folder, ...(await work().catch((failure) => ({ error: Refusal.from(failure) }))) });
  const write = show(async () => ({ exported: await call("window.exportTasks", { path: folder }) }));
  const preview = show(async () => {
    const previewed = await call("window.readTasks", { path: folder });
    return { previewed, applied: await call("task.apply", { ...previewed, dryRun: true }) };
  });
  const apply = previewed && show(async () => ({ applied: await call("task.apply", previewed) }));
  return (
    <>
      <p class="soft">
        {t(
          "Keep your tasks in a repository. Export writes each as a file, without its secrets. Applying makes the tasks what the files say, and deletes nothing.",
        )}
      </p>
      <Card>
        <FieldRow id="files-folder" label={t("Folder")}>
          <Control
            id="files-folder"
            name="workdir"
            label={t("Folder")}
            field={{ type: "string" }}
            value={typed}
            onChange={(text) => keep("folder", text)}
          />
        </FieldRow>
        <div class="card-foot">
          <Button id="files-export" label={t("Export all tasks")} disabled={!folder} onClick={write} />
          <Button id="files-preview" label={t("Apply the files…")} disabled={!folder} onClick={preview} />
        </div>
      </Card>
      {error && (
        <Note tone="bad" id="files-error">
          <span style={{ whiteSpace: "pre-line" }}>
            <Sentence text={error.alone} />
          </span>
        </Note>
      )}
      {exported && <Written exported={exported} />}
      {applied && <Changes applied={applied} apply={apply} />}
    </>
  );
}

const listed = (names: string[]) => names.join(t(", "));

function some(names: string[]) {
  const most = 10;
  return names.length > most
    ? `${listed(names.slice(0, most))} ${t("and {0} more", names.length - most)}`
    : listed(names);
}

function Written({ exported: { files, written, strays, unreadable } }: { exported: Exported }) {
  return (
    <>
      {unreadable && (
        <Note tone="bad">{t("These tasks cannot be read, and have no file: {0}.", some(unreadable))}</Note>
      )}
      {strays.length > 0 && (
        <Note tone="warn" id="files-strays">
          {t("These files have no task here, and applying would create one for each: {0}.", some(strays))}
        </Note>
      )}
      <Card title={t("Result")}>
        <p class="field soft" data-testid="files-exported">
          {t("Exported {0} {task|tasks}. Files changed: {1}.", files.length, written)}
        </p>
        {files.map(
          ({ file, leftOut }, index) =>
            leftOut && (
              <FieldRow key={file} id={`exported-${index}`} label={file}>
                <small data-testid="files-left-out">{t("Left out, as it may be secret: {0}.", listed(leftOut))}</small>
              </FieldRow>
            ),
        )}
      </Card>
    </>
  );
}

const outcomes: Record<AppliedRow["outcome"], [would: Text, did: Text]> = {
  created: ["Would be created", "Created"],
  updated: ["Would be updated", "Updated"],
  unchanged: ["Unchanged", "Unchanged"],
};

function Changes({ applied: { rows, others, dryRun }, apply }: { applied: Applied; apply?: () => unknown }) {
  const differing = rows.filter((row) => row.outcome !== "unchanged").length;
  const shown = rows.filter((row) => row.outcome !== "unchanged" || row.missing);
  return (
    <>
      <Card title={dryRun ? t("Preview: nothing has changed yet") : t("Result")}>
        {shown.map(({ file, name, outcome, changed, queued, missing, note, notePhrase }, index) => (
          <FieldRow key={file} id={`applied-${index}`} label={name} help={file}>
            <span data-testid={`applied-${outcome}`}>{t(outcomes[outcome][dryRun ? 0 : 1])}</span>
            {changed && <small data-testid="applied-changed">{t("Changed: {0}.", listed(changed))}</small>}
            {queued && <span data-tone="warn">{t("It has no schedule, so it joins the queue.")}</span>}
            {missing && <span data-tone="warn">{t("It lacks {0}. Add that in the editor.", listed(missing))}</span>}
            {note && (
              <small>
                <Sentence text={say(notePhrase, note)} />
              </small>
            )}
          </FieldRow>
        ))}
        <div class="card-foot">
          <p class="soft spacer" data-testid="files-unchanged">
            {t("{0} {task is|tasks are} as the files say already.", rows.length - differing)}
          </p>
          {apply && differing > 0 && (
            <Button id="files-apply" look="primary" label={t("Apply to {0} {task|tasks}", differing)} onClick={apply} />
          )}
        </div>
      </Card>
      {others.length > 0 && (
        <Note id="files-others">
          {t("These tasks have no file there, and are left as they are: {0}.", some(others))}
        </Note>
      )}
    </>
  );
}
