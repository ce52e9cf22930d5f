import { agentName } from "../agents";
import { resumeAgent } from "../detail/fix";
import { dotted } from "../format";
import type { AgentState } from "../generated";
import { Button } from "../parts/button";
import { Meter } from "../parts/controls";
import { stateWords } from "../runs";
import { settings } from "../state";
import { type Text, t } from "../text";
import { midSentence, near, until } from "../time";

const windows = new Map<string, Text>([
  ["five_hour", "5 hours"],
  ["seven_day", "7 days"],
]);

export function AgentUsage({ state }: { state: AgentState }) {
  return (
    <div class="usage inset">
      <strong>{agentName(state.agent)}</strong>
      {state.reason === "auth" ? (
        <>
          <p data-tone="warn">{t("Its runs wait for a sign-in or for credit")}</p>
          <Button id="signed-in" label={t("I have signed in")} onClick={() => resumeAgent(state.agent)} />
        </>
      ) : (
        state.reason && <p data-tone="warn">{dotted(stateWords("pending", state.reason), until(state.heldUntil))}</p>
      )}
      {state.quotas?.map(({ window, used, resetsAt }) => {
        const known = windows.get(window);
        return (
          <div key={window}>
            <p class="soft">
              <span>{`${known ? t(known) : window.replaceAll("_", " ")} · ${Math.round(used * 100)}%`}</span>
              <span>{resetsAt && t("resets {0}", midSentence(near(resetsAt)))}</span>
            </p>
            <Meter share={used} tone={used * 100 >= settings.value.quotaLimit ? "warn" : "accent"} />
          </div>
        );
      })}
    </div>
  );
}
