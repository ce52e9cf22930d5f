// The one action most likely to put a failed run right.
import { answer, copy, markRead, runTask } from "../actions";
import { Confirm } from "../dialogs/confirm";
import { editTask } from "../editor/draft";
import { agentName, unmask } from "../format";
import type { Reason, Run } from "../generated";
import { Button } from "../parts/button";
import { openSettings } from "../settings/settings";
import { dialog, select } from "../state";
import { t } from "../text";

const signInCommands = new Map([
  ["claude", "claude auth login"],
  ["codex", "codex login"],
  ["gemini", "gemini"],
  ["opencode", "opencode auth login"],
]);
const fixedByEditing: Reason[] = ["spawn", "gate", "budget", "timeout"];
const fixedByReplying: Reason[] = ["blocked", "stalled", "rounds", "check"];

/** What would have to be allowed for the run's denied tools to work. */
export const grantsOf = (run: Run) => [...new Set(run.denials?.flatMap((denial) => denial.allow ?? []))];

export function grantWords(grant: string): string {
  const [, kind, what = ""] = /^(\w+):(.*)$/s.exec(unmask(grant)) ?? [];
  if (kind === "command") return t("the command “{0}”", what);
  if (kind === "path") return t("the folder {0}", what);
  if (kind === "tool") return t("the tool {0}", what);
  if (kind === "host") return t("the host {0}", what);
  if (kind === "env") return t("the variable {0}", what);
  if (kind === "check") return t("a check with all your rights");
  return grant === "network" ? t("the network") : grant;
}

async function runAgain(run: Run) {
  await runTask(run.task);
  await markRead(run);
}

function explainSignIn(run: Run) {
  const command = signInCommands.get(run.agent ?? "");
  const again = { id: "confirm", label: t("Run again"), perform: () => runAgain(run) };
  const copying = command ? [{ id: "copy", label: t("Copy the command"), perform: () => copy(command) }] : [];
  dialog.value = (
    <Confirm title={t("Sign in to {0}", agentName(run.agent ?? ""))} choices={[...copying, again]}>
      {t("The agent signs in by itself, in a terminal. Do that, then run the task again.")}
      {command && <code class="block">{command}</code>}
    </Confirm>
  );
}

/** In the detail pane, the reply box and the toolbar already offer most of these. */
export function Fix({ run, inDetail }: { run: Run; inDetail?: boolean }) {
  const grants = grantsOf(run);
  const [grant = ""] = grants;
  const button = (label: string, onClick: () => unknown) => <Button id="fix" label={label} onClick={onClick} />;
  const reply = () => select({ task: run.task, run: run.id, reply: true });
  if (run.reason === "auth") return button(t("Sign in…"), () => explainSignIn(run));
  // Of the reasons not to start, only a missing agent has a message that names its setting.
  if (run.reason === "spawn" && run.message.includes("agents."))
    return button(t("Set up an agent"), () => openSettings("agents"));
  if (inDetail) return null;
  // One click grants only what the button can spell out in full.
  if (grants.length === 1 && grant.length <= 36) {
    return button(t("Allow {0} once", grantWords(grant)), () => answer(run, { allow: grants }));
  }
  if (grants.length > 0) return button(t("Review"), reply);
  if (fixedByEditing.includes(run.reason)) return button(t("Edit"), () => editTask(run.task));
  if (run.agent && fixedByReplying.includes(run.reason)) return button(t("Reply"), reply);
  return button(t("Run again"), () => runAgain(run));
}
