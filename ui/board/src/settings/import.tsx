import { useState } from "preact/hooks";
import { call } from "../bridge";
import { Control, FieldRow, Problem } from "../editor/control";
import { dotted } from "../format";
import type { ImportReport, ImportRequest, ImportRow } from "../generated";
import { Button } from "../parts/button";
import { Card } from "../parts/card";
import { Select, Switch } from "../parts/controls";
import { Note } from "../parts/empty";
import { Refusal } from "../refusal";
import { say, sayEach, type Text, t } from "../text";

const outcomes: Record<ImportRow["outcome"], Text> = {
  imported: "Imported, paused",
  known: "Already here",
  activated: "Imported and started",
  refused: "Refused",
};

export function Import() {
  const [source, setSource] = useState<NonNullable<ImportRequest["source"]>>("crontab");
  const [path, setPath] = useState("");
  const [text, setText] = useState("");
  const [activate, setActivate] = useState(false);
  const [result, setResult] = useState<{ report?: ImportReport; dryRun?: boolean; error?: Refusal }>({});
  const run = (dryRun: boolean) =>
    call("import.run", { source, dryRun, activate, ...(source === "crontab" ? { text } : { path: path.trim() }) }).then(
      (report) => setResult({ report, dryRun }),
      (error) => setResult({ error: Refusal.from(error) }),
    );
  const { report, dryRun, error } = result;
  const sources = (["crontab", "timer-agent", "autoqueue"] as const).map((name) => [name, name] as const);
  return (
    <>
      <p class="soft">
        {t("Bring tasks over from another scheduler. Its files are only read, and importing twice adds nothing twice.")}
      </p>
      <Card>
        <FieldRow id="import-source" label={t("From")}>
          <Select id="import-source" label={t("From")} value={source} options={sources} onChange={setSource} />
        </FieldRow>
        {source === "crontab" ? (
          <FieldRow id="import-text" label={t("Crontab lines")} help={t("Your own crontab, if left empty.")}>
            <Control
              id="import-text"
              name="cron"
              label={t("Crontab lines")}
              field={{ type: "array" }}
              example="0 3 * * * ~/backup.sh"
              value={text}
              onChange={setText}
            />
          </FieldRow>
        ) : (
          <FieldRow id="import-path" label={t("Folder")} help={t("Its usual place, if left empty.")}>
            <Control
              id="import-path"
              name="workdir"
              label={t("Folder")}
              field={{ type: "string" }}
              value={path}
              onChange={setPath}
            />
          </FieldRow>
        )}
        <FieldRow
          id="import-activate"
          label={t("Start them at once")}
          help={t("Switch the other scheduler off first, or tasks run twice.")}
        >
          <Switch id="import-activate" on={activate} onChange={setActivate} />
        </FieldRow>
        <div class="card-foot">
          <Problem id="import" error={error} />
          <Button id="import-preview" label={t("Preview")} onClick={() => run(true)} />
          <Button id="import" look="primary" label={t("Import")} onClick={() => run(false)} />
        </div>
      </Card>
      {sayEach(report?.warningPhrases, report?.warnings).map((warning) => (
        <Note key={warning} tone="warn">
          {warning}
        </Note>
      ))}
      {report && (
        <Card title={dryRun ? t("Preview: nothing has changed yet") : t("Result")}>
          {report.rows.length === 0 && <p class="field soft">{t("There is nothing to import.")}</p>}
          {report.rows.map(({ name, where, outcome, note, notePhrase }, index) => (
            <FieldRow
              key={index}
              id={`imported-${index}`}
              label={name || where}
              help={dotted(name && where, say(notePhrase, note))}
            >
              <span data-tone={outcome === "refused" ? "bad" : "soft"} data-testid={`import-${outcome}`}>
                {dryRun && outcome !== "refused" && outcome !== "known" ? t("Would be imported") : t(outcomes[outcome])}
              </span>
            </FieldRow>
          ))}
        </Card>
      )}
    </>
  );
}
