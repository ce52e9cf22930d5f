import type { Run, TaskDetail } from "../generated";
import { say, t } from "../text";
import { midSentence, when } from "../time";

/** How the task's last poll went, and which item the shown run is for. */
export function Items({ task: { poll }, run }: { task: TaskDetail; run?: Run }) {
  return (
    <>
      {poll && (
        <p class={poll.failed ? "error" : "soft"} data-testid="poll">
          {t("Last poll {0}: {1}", midSentence(when(poll.at)), say(poll.phrase, poll.message))}
        </p>
      )}
      {run?.item && (
        <p data-testid="item">
          <strong>{run.item}</strong>
        </p>
      )}
    </>
  );
}
