// Settings that are about this machine: starting at login, the API's secrets, and the doctor.
import { CircleCheck, CircleDashed, TriangleAlert } from "lucide-preact";
import { useState } from "preact/hooks";
import { copy } from "../actions";
import { agentName } from "../agents";
import { call } from "../bridge";
import { Confirm } from "../dialogs/confirm";
import { confirmQuit } from "../dialogs/quit";
import { FieldRow } from "../editor/control";
import type { Finding, Secrets } from "../generated";
import { Button } from "../parts/button";
import { Card } from "../parts/card";
import { Switch } from "../parts/controls";
import { Pending } from "../parts/empty";
import { useAnswer } from "../query";
import { attempt, dialog, status, toast } from "../state";
import { say, type Text, t } from "../text";

export function Autostart() {
  const [version, setVersion] = useState(0);
  const { data, error } = useAnswer("app.autostart", {}, 0, String(version));
  const set = (on: boolean) => attempt(() => call("app.autostart", { on }).then(() => setVersion(version + 1)));
  return (
    <FieldRow
      id="autostart"
      label={t("Start Errand at login")}
      help={t("Tasks run only while Errand does.")}
      error={error}
    >
      <Switch id="autostart" on={data?.on ?? false} onChange={set} />
    </FieldRow>
  );
}

function confirmRotation() {
  const perform = async () => {
    await call("app.token", { rotate: true });
    toast.value = { text: t("The token was replaced") };
  };
  dialog.value = (
    <Confirm title={t("Replace the token?")} choices={[{ id: "confirm", label: t("Replace"), danger: true, perform }]}>
      {t("Scripts that have the old token will be refused.")}
    </Confirm>
  );
}

export function Api() {
  const address = `http://127.0.0.1:${status.value.port}`;
  const copySecret = async (name: keyof Secrets) => copy((await call("app.token", {}))[name]);
  return (
    <Card title={t("For scripts")}>
      <FieldRow id="address" label={t("Address")} help={address}>
        <Button id="copy-address" label={t("Copy")} onClick={() => copy(address)} />
      </FieldRow>
      <FieldRow id="token" label={t("Token")} help={t("Whoever has it can run commands as you.")}>
        <div class="inline">
          <Button id="rotate-token" label={t("Replace…")} onClick={confirmRotation} />
          <Button id="copy-token" label={t("Copy")} onClick={() => copySecret("token")} />
        </div>
      </FieldRow>
      <FieldRow id="secret" label={t("Webhook secret")} help={t("Verifies that a webhook came from Errand.")}>
        <Button id="copy-secret" label={t("Copy")} onClick={() => copySecret("webhookSecret")} />
      </FieldRow>
    </Card>
  );
}

const levels = {
  ok: { icon: CircleCheck, tone: "ok", words: "Fine" },
  absent: { icon: CircleDashed, tone: "soft", words: "Not in use" },
  problem: { icon: TriangleAlert, tone: "warn", words: "Needs attention" },
} as const;

export function Level({ finding, words }: { finding: Finding; words?: string }) {
  const level = levels[finding.level];
  return (
    <span class="level soft">
      <span>{words ?? t(level.words)}</span>
      <level.icon data-tone={level.tone} />
    </span>
  );
}

const topics = new Map<string, Text>([
  ["sandbox", "Sandbox"],
  ["tray", "Tray"],
  ["notifications", "Notifications"],
  ["channel", "Channel"],
  ["autostart", "Start Errand at login"],
  ["storage", "Storage"],
  ["disk", "Disk use"],
  ["inbox", "Inbox"],
  ["port", "Port"],
  ["other-scheduler", "Other schedulers"],
]);

export function Health() {
  const [version, setVersion] = useState(0);
  const { data, error } = useAnswer("app.doctor", {}, 0, String(version));
  const { home, version: release } = status.value;
  if (!data) return <Pending error={error} />;
  return (
    <>
      <Card>
        {data.findings.map((finding, index) => {
          const said = say(finding.phrase, finding.message);
          const topic = topics.get(finding.topic);
          return (
            <FieldRow
              key={index}
              id={`finding-${index}`}
              label={topic ? t(topic) : agentName(finding.topic)}
              help={finding.level === "problem" ? `${said} ${say(finding.fixPhrase, finding.fix)}` : said}
            >
              <Level finding={finding} />
            </FieldRow>
          );
        })}
        <div class="card-foot">
          <Button id="check-again" label={t("Check again")} onClick={() => setVersion(version + 1)} />
        </div>
      </Card>
      <Card title={`Errand ${release}`}>
        <FieldRow id="home" label={t("Data and logs")} help={home}>
          <div class="inline">
            <Button label={t("Open the folder")} onClick={() => call("window.openFolder", { path: home })} />
            <Button id="quit" label={t("Quit Errand…")} onClick={confirmQuit} />
          </div>
        </FieldRow>
      </Card>
    </>
  );
}
