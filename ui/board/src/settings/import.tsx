import { useState } from "preact/hooks";
import { call } from "../bridge";
import { Control, FieldRow, Problem } from "../editor/control";
import { dotted } from "../format";
import type { ImportReport, ImportRequest, ImportRow } from "../generated";
import { Button } from "../parts/button";
import { Card } from "../parts/card";
import { Select, Switch } from "../parts/controls";
import { Note } from "../parts/note";
import { Sentence } from "../parts/sentence";
import { Refusal } from "../refusal";
import { say, sayEach, type Text, t } from "../text";
import { previewTime, usableZone } from "../time";
import { formOf } from "./typed";

const outcomes: Record<ImportRow["outcome"], Text> = {
  imported: "Imported, paused",
  known: "Already here",
  activated: "Imported and started",
  refused: "Refused",
};

interface Result {
  about?: string;
  report?: ImportReport;
  dryRun?: boolean;
  error?: Refusal;
  chosen: string[];
}

/** One that is here already may have been paused on purpose, so it is chosen only by hand. */
const newRows = (report: ImportReport) =>
  report.rows.flatMap(({ id, outcome }) => (id && outcome === "imported" ? id : []));

export function Import() {
  const [source, setSource] = useState<NonNullable<ImportRequest["source"]>>("crontab");
  const [{ path = "", text = "" }, keep] = formOf("import");
  const [activate, setActivate] = useState(false);
  const [system, setSystem] = useState(false);
  const [result, setResult] = useState<Result>({ chosen: [] });
  const request = { source, ...(source === "crontab" ? { text, system } : { path: path.trim() }) };
  const about = JSON.stringify(request);
  // A preview of other lines says nothing of these.
  const { report, dryRun, error, chosen }: Result = result.about === about ? result : { chosen: [] };
  const run = async (dryRun: boolean) => {
    try {
      const previewed = !dryRun && result.about === about && result.dryRun;
      const preview = previewed ? undefined : await call("import.run", { ...request, dryRun: true });
      const only = preview ? newRows(preview) : chosen;
      const report = dryRun ? preview : await call("import.run", { ...request, activate, only });
      // What was here before still shows, though nothing was done to it.
      const rows = (preview ?? result.report)?.rows.flatMap(
        (row) => report?.rows.find((done) => done.where === row.where) ?? (row.outcome === "known" ? row : []),
      );
      setResult({ about, report: report && rows && { ...report, rows }, dryRun, chosen: only });
    } catch (error) {
      setResult({ about, error: Refusal.from(error), chosen: [] });
    }
  };
  const choose = (id: string, on: boolean) =>
    setResult({ ...result, chosen: on ? [...chosen, id] : chosen.filter((other) => other !== id) });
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
              onChange={(typed) => keep("text", typed)}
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
              onChange={(typed) => keep("path", typed)}
            />
          </FieldRow>
        )}
        {source === "crontab" && (
          <FieldRow
            id="import-system"
            label={t("System crontab")}
            help={t("Its lines name a user. The jobs run as you.")}
          >
            <Switch id="import-system" on={system} onChange={setSystem} />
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
          <span>
            <Sentence text={warning} />
          </span>
        </Note>
      ))}
      {report && (
        <Card title={dryRun ? t("Preview: nothing has changed yet") : t("Result")}>
          {report.rows.length === 0 && <p class="field soft">{t("There is nothing to import.")}</p>}
          {report.rows.map((row, index) => (
            <Row key={index} row={row} index={index} chosen={dryRun ? chosen : undefined} choose={choose} />
          ))}
        </Card>
      )}
    </>
  );
}

interface RowProps {
  row: ImportRow;
  index: number;
  /** Only a preview has a choice. */
  chosen?: string[];
  choose: (id: string, on: boolean) => void;
}

function Row({ row, index, chosen, choose }: RowProps) {
  const { id = "", name, outcome, nextRunAt } = row;
  const where = say(row.wherePhrase, row.where);
  const zone = usableZone(row.timezone);
  const isChosen = chosen?.includes(id) ?? false;
  const fate = chosen && outcome === "imported" ? (isChosen ? "Would be imported" : "Left out") : outcomes[outcome];
  return (
    <FieldRow id={`imported-${index}`} label={name || where} help={name && where}>
      <div class="inline">
        <span data-tone={outcome === "refused" ? "bad" : "soft"} data-testid={`import-${outcome}`}>
          {t(fate)}
        </span>
        {chosen && outcome !== "refused" && (
          <Switch id={`imported-${index}`} on={isChosen} onChange={(on) => choose(id, on)} />
        )}
      </div>
      {row.line && (
        <code data-testid="import-line" style={{ overflowWrap: "anywhere" }}>
          {row.line}
        </code>
      )}
      {nextRunAt && (
        <small data-testid="import-next">{dotted(t("Next time: {0}", previewTime(nextRunAt, zone)), zone)}</small>
      )}
      {row.note && (
        <small>
          <Sentence text={say(row.notePhrase, row.note)} />
        </small>
      )}
    </FieldRow>
  );
}
