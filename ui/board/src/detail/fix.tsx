// The button for the remedy of a run that needs the user.

import { answer, copy, retry } from "../actions";
import { agentName, signInCommand } from "../agents";
import { call } from "../bridge";
import { Confirm } from "../dialogs/confirm";
import { editTask } from "../editor/open";
import type { Run } from "../generated";
import { Button } from "../parts/button";
import { openSettings } from "../settings/settings";
import { dialog, select } from "../state";
import { t } from "../text";
import { grantsOf, grantWords, type Remedy, remedyOf } from "./remedy";

const againLabel = (run: Run) => (run.trigger === "reply" ? t("Send again") : t("Run again"));

export const resumeAgent = (agent?: string) => call("agent.resume", { agent });

/** That queues the task again, unless the run was a reply or its agent waits no longer. */
async function goOn(run: Run) {
  const { requeued } = await resumeAgent(run.agent);
  if (!requeued.includes(run.task) && run.actions?.includes("retry")) await retry(run);
}

function explainSignIn(run: Run) {
  const command = signInCommand(run.agent);
  const again = { id: "confirm", label: t("I have signed in"), perform: () => goOn(run) };
  const copying = command ? [{ id: "copy", label: t("Copy the command"), perform: () => copy(command) }] : [];
  dialog.value = (
    <Confirm title={t("Sign in to {0}", agentName(run.agent ?? ""))} choices={[...copying, again]}>
      {t("The agent signs in by itself, in a terminal. Once you have, this task runs again and the others go on.")}
      {command && <code class="block">{command}</code>}
    </Confirm>
  );
}

/** In the detail pane, the reply box and the toolbar already offer most of these. */
export function Fix({ run, inDetail }: { run: Run; inDetail?: boolean }) {
  const grants = grantsOf(run);
  const reply = () => select({ task: run.task, run: run.id, reply: true });
  const buttons: Record<Remedy, [label: string, onClick: () => unknown]> = {
    "sign-in": [t("Sign in…"), () => explainSignIn(run)],
    "set-up": [t("Set up an agent"), () => openSettings("agents")],
    allow: [t("Allow {0} once", grantWords(grants[0] ?? "")), () => answer(run, { allow: grants })],
    review: [t("Decide…"), reply],
    edit: [t("Edit"), () => editTask(run.task)],
    reply: [t("Reply"), reply],
    again: [againLabel(run), () => retry(run)],
  };
  const remedy = remedyOf(run);
  if (!remedy || (inDetail && !(run.item && remedy === "again") && remedy !== "sign-in" && remedy !== "set-up"))
    return null;
  const [label, onClick] = buttons[remedy];
  return <Button id="fix" label={label} onClick={onClick} />;
}
