// One result: what to know of it, its diff, and the reply.
import { SquareArrowOutUpRight } from "lucide-preact";
import type { RefObject } from "preact";
import { useCallback, useMemo, useState } from "preact/hooks";
import { type DiffControls, DiffView } from "../diff/diff";
import { useKeys } from "../diff/keys";
import type { Line } from "../diff/model";
import { dotted } from "../format";
import type { Result } from "../generated";
import { Button, keyName } from "../parts/button";
import { Segments } from "../parts/controls";
import { Failure, Pending } from "../parts/empty";
import { attempt, go } from "../state";
import { t } from "../text";
import { when } from "../time";
import { resultActions } from "./actions";
import { useDiff } from "./diffs";
import { commentOn, isOn } from "./feedback";
import { focusList } from "./list";
import { CommentField, Reply, writing } from "./reply";
import { keyOf, nextWaiting, titleOf } from "./results";
import { feedbackOn, results } from "./state";
import { Summary } from "./summary";

export function Pane({ result, diff: controls }: { result: Result; diff: RefObject<DiffControls | null> }) {
  const [wantsSince, setSince] = useState(false);
  const since = wantsSince && !!result.revised;
  const { diff, error, retry } = useDiff(result, since, nextWaiting(results.value, keyOf(result)));
  const flagged = useMemo(() => new Set(result.warnings.map(({ path }) => path ?? "")), [result.warnings]);
  const openRun = () => go("tasks", { task: result.task, run: result.run });
  useKeys(({ key }) => ({ v: () => setSince(!since), o: openRun, Escape: focusList })[key]);

  // While its agent works, comments can be written for the reply after that.
  const takesReply = result.actions.includes("reply") || result.stage === "replying";
  const { comments } = feedbackOn(result);
  const open = writing.value;
  const under = useCallback(
    (line: Line) => {
      const comment = comments.find((c) => isOn(c, line)) ?? (open && isOn(open, line) ? open : undefined);
      return comment && <CommentField result={result} comment={comment} onDone={() => controls.current?.focus()} />;
    },
    [comments, open],
  );
  const startComment = (line: Line) => {
    writing.value = commentOn(line);
  };

  return (
    <section class="result" aria-label={titleOf(result)} data-testid="result" data-run={result.run}>
      <header>
        <div class="lines">
          <h2 class="title" title={titleOf(result)} data-testid="result-title">
            {titleOf(result)}
          </h2>
          <span class="sub" title={result.repository}>
            {dotted(result.into ? `${result.branch} → ${result.into}` : result.branch, when(result.endedAt))}
          </span>
        </div>
        <div class="inline">
          {resultActions(result).map(({ id, label, icon: Icon, key = "", perform }) => (
            <button
              key={id}
              type="button"
              class={id === "merge" ? "button primary" : "button"}
              data-testid={`action-${id}`}
              aria-keyshortcuts={`Shift+${key}`}
              onClick={(event) => event.detail < 2 && attempt(perform)} // a double click would reach the next result
            >
              <Icon />
              <span>{label}</span>
              <kbd>{keyName(key)}</kbd>
            </button>
          ))}
          <Button
            id="open-run"
            look="icon"
            icon={SquareArrowOutUpRight}
            label={`${t("Open the run")} (O)`}
            onClick={openRun}
          />
        </div>
      </header>
      <DiffView
        id="diff"
        diff={diff}
        controls={controls}
        flagged={flagged}
        onComment={takesReply ? startComment : undefined}
        under={under}
        above={
          <Summary
            result={result}
            showFile={(path, number) => controls.current?.show(path, (line) => !!number && line.new === number)}
          />
        }
        below={!diff && (error ? <Failure error={error} retry={retry} /> : <Pending />)}
        tools={
          result.revised && (
            <span title="V">
              <Segments
                id="changes"
                label={t("Changes")}
                value={since ? "since" : "all"}
                options={[
                  ["all", t("All changes")],
                  ["since", t("Since the reply")],
                ]}
                onChange={(to) => setSince(to === "since")}
              />
            </span>
          )
        }
      />
      <Reply
        result={result}
        offered={takesReply}
        showComment={(c) => controls.current?.show(c.path, (line) => isOn(c, line))}
      />
    </section>
  );
}
