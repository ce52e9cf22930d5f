import { FolderGit2, GitCompareArrows, GitPullRequest, LoaderCircle, TriangleAlert } from "lucide-preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Counts } from "../diff/head";
import type { Result } from "../generated";
import { type Look, lookOf, Mark } from "../parts/outcome";
import { count, sayAlone, t } from "../text";
import { replyText } from "./feedback";
import { grouped, keyOf, standingsOf, titleOf } from "./results";
import { chosen, current, feedbackOn, results } from "./state";

export const focusList = () => document.querySelector<HTMLElement>(".results")?.focus({ preventScroll: true });

export function ResultList({ onEnter }: { onEnter: () => void }) {
  const ref = useRef<HTMLDivElement>(null);
  const id = useId();
  const open = current.value;
  useLayoutEffect(() => {
    ref.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    if (document.activeElement === document.body) focusList();
  }, [open && keyOf(open)]);

  const keyDown = (event: KeyboardEvent) => {
    const all = results.value;
    const at = current.value ? all.indexOf(current.value) : 0;
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: all.length }[
      event.key
    ];
    const next = to === undefined ? undefined : all[Math.max(0, Math.min(to, all.length - 1))];
    if (next) chosen.value = keyOf(next);
    else if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) onEnter();
    else return;
    event.preventDefault();
  };
  return (
    <div
      ref={ref}
      class="list results"
      role="listbox"
      tabIndex={0}
      aria-label={t("Results")}
      aria-activedescendant={open && `${id}-${open.run}`}
      onKeyDown={keyDown}
    >
      {grouped(results.value).map(({ repository, name, results }) => (
        // biome-ignore lint/a11y/useSemanticElements: a group of options is no fieldset
        <div key={repository} role="group" aria-label={name}>
          <div class="group-name" title={repository} aria-hidden="true">
            <FolderGit2 />
            <span class="title">{name}</span>
            {count(results.length)}
          </div>
          {results.map((result) => (
            <Row key={keyOf(result)} id={`${id}-${result.run}`} result={result} open={result === open} />
          ))}
        </div>
      ))}
    </div>
  );
}

/** A green tick is only for a result that needs no second look. */
function markOf({ stage, applies, into, warnings }: Result, verdict: Look): Look {
  if (stage !== "waiting") return { ...verdict, icon: stage === "pr" ? GitPullRequest : LoaderCircle, tone: "accent" };
  if (verdict.tone !== "ok") return verdict;
  if (!applies && into) return { ...verdict, icon: GitCompareArrows, tone: "bad" };
  return warnings.length > 0 ? { ...verdict, icon: TriangleAlert, tone: "warn" } : verdict;
}

function Row({ id, result, open }: { id: string; result: Result; open: boolean }) {
  const look = lookOf(result);
  const busy = result.stage === "landing" || result.stage === "replying";
  const note = sayAlone(result.note?.phrase, result.note?.message).replaceAll("`", "");
  const standings = standingsOf(result, replyText(feedbackOn(result)) !== "");
  // Progress takes the place of the standings, so that rows keep their height while the user goes on.
  const progress = result.stage === "landing" && note;
  // A result that ended well says so by its mark.
  if (!busy && look.tone !== "ok") standings.unshift(look);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the list has the keys
    <div
      id={id}
      class="row"
      role="option"
      tabIndex={-1}
      aria-selected={open}
      aria-current={open}
      data-testid={`result-${result.task}`}
      data-stage={result.stage}
      onFocus={focusList}
      onClick={() => {
        chosen.value = keyOf(result);
      }}
    >
      <span title={look.words}>
        <Mark look={markOf(result, look)} />
      </span>
      <span class="lines">
        <span class="title" title={titleOf(result)}>
          {titleOf(result)}
        </span>
        <span class="inline">
          {progress ? (
            <span class="standings title" data-tone="accent" title={progress}>
              {progress}
            </span>
          ) : (
            <span class="standings">
              {standings.map(({ words, tone }) => (
                <span key={words} data-tone={tone}>
                  {words}
                </span>
              ))}
            </span>
          )}
          <span class="size" title={t("{0} {file|files}", result.files)}>
            {result.added + result.removed > 0 ? <Counts {...result} /> : t("{0} {file|files}", result.files)}
          </span>
        </span>
        {note && !progress && (
          <span class="sub" title={note}>
            {note}
          </span>
        )}
      </span>
    </div>
  );
}
