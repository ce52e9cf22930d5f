// What has become of the results that the user dealt with.
import {
  CircleAlert,
  CornerUpLeft,
  ExternalLink,
  GitMerge,
  GitPullRequest,
  LoaderCircle,
  Trash2,
  Undo2,
  X,
} from "lucide-preact";
import { call } from "../bridge";
import { dotted } from "../format";
import { Button, keyName } from "../parts/button";
import { Scroll } from "../parts/scroll";
import { type Text, t } from "../text";
import { keyOf, titleOf } from "./results";
import { type Act, acts, canUndo, causeOf, chosen, fellShort, isUnderWay, listed, undo, type Verb } from "./state";

const verbs = {
  merge: { icon: GitMerge, doing: "Merging…", failed: "Not merged" },
  pr: { icon: GitPullRequest, doing: "Pushing…", failed: "No pull request" },
  discard: { icon: Trash2, doing: "Discarding…", failed: "Not discarded" },
  reply: { icon: CornerUpLeft, doing: "Sending…", failed: "Not sent" },
} as const satisfies Record<Verb, { icon: unknown; doing: Text; failed: Text }>;

export function outcomeWords(act: Act): string {
  const { landing, verb } = act;
  if (act.undo === "done") return verb === "merge" ? t("Reverted") : t("Brought back");
  if (act.undo) return t("Undoing…");
  if (isUnderWay(act)) return t(verbs[verb].doing);
  switch (landing?.outcome) {
    case "landed":
      return dotted(t("Merged into {0}", landing.into ?? ""), landing.unchecked && t("No check"));
    case "sent-back":
      return t("Sent back to its agent");
    case "proposed":
      return t("Pull request open");
    case "discarded":
      return t("Discarded");
    default:
      return t(verbs[verb].failed);
  }
}

export function Outcomes() {
  const all = acts.value;
  if (all.length === 0) return null;
  const merged = all.filter((act) => act.landing?.outcome === "landed" && !act.undo).length;
  const short = all.filter(fellShort).length;
  const clear = () => {
    acts.value = acts.value.filter((act) => isUnderWay(act) || act.undo === "wanted");
  };
  return (
    <div class="outcomes">
      <div class="group-name">
        <span class="title">{t("Just now")}</span>
        <span class="spacer" role="status" data-testid="tally">
          {dotted(merged > 0 && t("{0} merged", merged), short > 0 && t("{0} held up", short))}
        </span>
        <Button id="clear-outcomes" look="icon" icon={X} label={t("Clear this list")} onClick={clear} />
      </div>
      <Scroll id="outcomes" label={t("Just now")}>
        {all.map((act) => (
          <Outcome key={act.id} act={act} latest={act === all.find(canUndo)} />
        ))}
      </Scroll>
    </div>
  );
}

function Outcome({ act, latest }: { act: Act; latest: boolean }) {
  const short = fellShort(act);
  const busy = isUnderWay(act) || act.undo === "wanted";
  const Icon = busy ? LoaderCircle : act.undo ? Undo2 : short ? CircleAlert : verbs[act.verb].icon;
  const tone = busy ? "accent" : short ? "warn" : act.landing?.outcome === "landed" && !act.undo ? "ok" : "soft";
  const key = keyOf(act.result);
  const waits = listed.value.some((result) => keyOf(result) === key);
  const url = act.landing?.pullRequest;
  return (
    <div class="act" data-testid={`outcome-${act.result.task}`} data-outcome={act.landing?.outcome}>
      <Icon data-tone={tone} />
      <button
        type="button"
        class="lines"
        disabled={!waits}
        title={causeOf(act)}
        onClick={() => {
          chosen.value = key;
        }}
      >
        <span class="title">{titleOf(act.result)}</span>
        <span class="sub" data-tone={short ? "warn" : undefined}>
          {outcomeWords(act)}
        </span>
        {short && !waits && <small>{causeOf(act)}</small>}
      </button>
      {url && (
        <Button
          id="open-pr"
          look="icon"
          icon={ExternalLink}
          label={t("Open the pull request")}
          onClick={() => call("window.openLink", { url })}
        />
      )}
      {canUndo(act) && (
        <Button
          id="undo-result"
          look="icon"
          icon={Undo2}
          label={latest ? `${t("Undo")} (${keyName("U")})` : t("Undo")}
          onClick={() => undo(act)}
        />
      )}
    </div>
  );
}
