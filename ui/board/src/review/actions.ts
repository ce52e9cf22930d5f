// What can be done in the Review view, declared once for buttons, the palette and the keyboard.
import { CheckCheck, CircleStop, GitMerge, GitPullRequest, Trash2, Undo2 } from "lucide-preact";
import type { Action } from "../actions";
import type { Result } from "../generated";
import { t } from "../text";
import { acts, canUndo, current, discard, merge, propose, readyResults, stop, undo } from "./state";
import { withTarget } from "./target";

// As elsewhere on the board, a key that changes something needs Shift, so that stray typing does no harm.

export function resultActions(result: Result): Action[] {
  const onCurrent = (verb: string, perform: (result: Result) => unknown) => () => {
    const now = current.value; // a second key can come before the next result is drawn
    return now?.actions.includes(verb) && perform(now);
  };
  const all: Action[] = [
    {
      id: "merge",
      label: t("Merge"),
      icon: GitMerge,
      key: "M",
      perform: onCurrent("merge", (now) => withTarget(now, (into) => merge([now], into))),
    },
    {
      id: "pr",
      label: result.pullRequest ? t("Update the pull request") : t("Pull request"),
      icon: GitPullRequest,
      key: "P",
      perform: onCurrent("pr", (now) => withTarget(now, (into) => propose(now, into))),
    },
    { id: "discard", label: t("Discard"), icon: Trash2, key: "D", perform: onCurrent("discard", discard) },
    { id: "stop", label: t("Stop"), icon: CircleStop, key: "S", perform: onCurrent("stop", stop) },
  ];
  return all.filter(({ id }) => result.actions.includes(id));
}

export function mergeAllAction(): Action | undefined {
  if (readyResults().length === 0) return;
  const perform = () => readyResults().length > 0 && merge(readyResults());
  return { id: "merge-all", label: t("Merge all that are ready"), icon: CheckCheck, key: "A", perform };
}

export function undoAction(): Action | undefined {
  const latest = () => acts.value.find(canUndo);
  if (!latest()) return;
  const perform = () => {
    const act = latest();
    return act && undo(act);
  };
  return { id: "undo", label: t("Undo the last merge or discard"), icon: Undo2, key: "U", perform };
}
