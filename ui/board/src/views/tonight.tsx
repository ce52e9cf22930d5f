// Answers "will tonight's work run?", and names the time that the last night's lost to sleep.

import { Check, Moon } from "lucide-preact";
import { resumeAgent } from "../detail/fix";
import type { Obstacle, Remark } from "../generated";
import { Button } from "../parts/button";
import { Note } from "../parts/note";
import { Sentence } from "../parts/sentence";
import { changeSettings } from "../settings/change";
import { openSettings } from "../settings/settings";
import { status } from "../state";
import { say, t } from "../text";

const words = ({ phrase, message }: Remark) => say(phrase, message);

/** What the board can do about an obstacle. The others are mended elsewhere, and their fix says how. */
function remedyOf({ kind, agent }: Obstacle): [label: string, onClick: () => unknown] | undefined {
  switch (kind) {
    case "dispatch-off":
      return [t("Switch it on"), () => changeSettings({ dispatch: true })];
    case "keep-awake-off":
      return [t("Switch it on"), () => changeSettings({ keepAwake: true })];
    case "signed-out":
      return [t("I have signed in"), () => resumeAgent(agent)];
    case "over-budget":
      return [t("Raise the budget"), () => openSettings("limits")];
    default:
      return undefined;
  }
}

function Trouble({ obstacle }: { obstacle: Obstacle }) {
  const remedy = remedyOf(obstacle);
  return (
    <Note tone="warn" id={`obstacle-${obstacle.kind}`}>
      <span>
        {words(obstacle)} {!remedy && <Sentence text={words(obstacle.fix)} />}
      </span>
      {remedy && <Button id="mend" label={remedy[0]} onClick={remedy[1]} />}
    </Note>
  );
}

/** Every view has a banner for a pause. */
export const obstacles = () => status.value.tonight.obstacles.filter(({ kind }) => kind !== "paused");

export function Tonight() {
  const { tonight, slept } = status.value;
  if (tonight.verdict === "no-work" && !slept) return null;
  return (
    <div class="tonight">
      {slept && (
        <div class="note" data-testid="slept">
          <Moon />
          <span>
            {words(slept)} <Sentence text={words(slept.fix)} />
          </span>
        </div>
      )}
      {tonight.verdict !== "no-work" && (
        <p data-testid="tonight" data-verdict={tonight.verdict}>
          {tonight.verdict === "will-run" && <Check />}
          {words(tonight)}
        </p>
      )}
      {obstacles().map((obstacle) => (
        <Trouble key={`${obstacle.kind} ${obstacle.agent}`} obstacle={obstacle} />
      ))}
    </div>
  );
}
