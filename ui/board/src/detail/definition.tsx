// A task's definition as plain text, so that an approval is given to exactly what would run.

import { archive } from "../actions";
import { call } from "../bridge";
import { labelOf, shownValue } from "../editor/fields";
import { unmask } from "../format";
import type { TaskDetail } from "../generated";
import { Button } from "../parts/button";
import { Facts } from "../parts/facts";
import { Note } from "../parts/note";
import { Scroll } from "../parts/scroll";
import { scheduleWords } from "../schedule";
import { settings } from "../state";
import { t } from "../text";
import { shownFields } from "./shown-fields";

export function Definition({ task }: { task: TaskDetail }) {
  const { effective, commandLine } = task;
  const exact = (text = "") => (task.needsApproval ? unmask(text) : text);
  const preset = settings.value.agents[effective.agent ?? ""];
  // For an approval it comes last, so that a long one cannot push the rights out of sight.
  const body = <pre class={commandLine ? "output" : "output prose"}>{exact(commandLine || task.prompt)}</pre>;
  return (
    <Scroll id="definition" label={t("Task")}>
      {!task.needsApproval && body}
      <Facts
        facts={[
          [t("When"), scheduleWords(task)],
          [t("Folder"), exact(task.folder)],
          [t("Program"), preset && [preset.command, preset.args].join(" ").trim()],
          ...shownFields(task).map((name) => [labelOf(name), exact(shownValue(name, effective[name]))] as const),
        ]}
      />
      {task.needsApproval && body}
    </Scroll>
  );
}

export function Approval({ task }: { task: TaskDetail }) {
  const approve = () => call("task.approve", { name: task.name, updatedAt: task.updatedAt ?? undefined });
  return (
    <Note tone="warn" id="approval">
      <span>{t("An assistant made or changed this task. It does not run until you approve what is shown below.")}</span>
      <Button id="decline" label={t("Decline")} hint={t("Archive")} onClick={() => archive(task.name)} />
      <Button id="approve" look="primary" label={t("Approve")} onClick={approve} />
    </Note>
  );
}
