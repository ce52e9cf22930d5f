// The results that wait, and beside them the one that is being read.
import { CheckCheck, GitMerge } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { selectedActions } from "../actions";
import type { DiffControls } from "../diff/diff";
import { Button, keyName } from "../parts/button";
import { Empty, Pending } from "../parts/empty";
import { ListHead } from "../parts/list-head";
import { Note } from "../parts/note";
import { useAbortable, watch } from "../query";
import type { Refusal } from "../refusal";
import { select, selection } from "../state";
import { t } from "../text";
import { mergeAllAction, resultActions, undoAction } from "./actions";
import { ResultList } from "./list";
import { Outcomes } from "./outcomes";
import { Pane } from "./pane";
import { keyOf } from "./results";
import { acts, chosen, current, list, listed, readyResults, results } from "./state";

export function ReviewView() {
  const [answer, setAnswer] = useState<{ error?: Refusal }>();
  useAbortable((signal) => {
    watch(
      "review.list",
      {},
      ({ data, error }) => {
        if (data) list(data.results);
        setAnswer((old) => (old && !old.error && !error ? old : { error }));
      },
      signal,
    );
  }, []);
  useAskedResult(!!answer);

  const result = current.value;
  const mergeAll = mergeAllAction();
  const actions = [...(result ? resultActions(result) : []), mergeAll, undoAction()].filter((action) => !!action);
  useLayoutEffect(() => {
    // A key that is held down must not go through the whole list.
    const holdBack = (event: KeyboardEvent) => {
      const typing = (event.target as Element).matches("input, textarea");
      if (event.repeat && !typing && /^[A-Z]$/.test(event.key)) event.preventDefault();
    };
    document.addEventListener("keydown", holdBack);
    selectedActions.value = actions;
    return () => {
      document.removeEventListener("keydown", holdBack);
      selectedActions.value = [];
    };
  });

  const diff = useRef<DiffControls>(null);
  if (!result && (!answer || answer.error)) return <Pending error={answer?.error} />;
  const nothing = (
    <Empty
      icon={acts.value.length > 0 ? CheckCheck : GitMerge}
      title={t("Nothing waits for review")}
      text={t("A task that works in a copy of a repository leaves its result here, to be read and merged.")}
    />
  );
  return (
    <div class="review" data-idle={!result && acts.value.length === 0}>
      <div class="review-side">
        <ListHead title={t("Review")} total={results.value.length}>
          {mergeAll && (
            <Button
              id="merge-all"
              icon={mergeAll.icon}
              label={t("Merge {0} ready", readyResults().length)}
              hint={`${mergeAll.label} (${keyName("A")})`}
              onClick={mergeAll.perform}
            />
          )}
        </ListHead>
        {answer?.error && <Note tone="bad">{answer.error.message}</Note>}
        {result ? <ResultList onEnter={() => diff.current?.focus()} /> : <span class="spacer" />}
        <Outcomes />
        {result && acts.value.length === 0 && <p class="key-hints">{t("J next · Space scroll · ? all keys")}</p>}
      </div>
      {result ? <Pane key={keyOf(result)} result={result} diff={diff} /> : nothing}
    </div>
  );
}

/** A notification or a link names a run. Here that opens its result, and not the task's details. */
function useAskedResult(answered: boolean) {
  const asked = selection.value;
  useLayoutEffect(() => {
    if (!asked || !answered) return;
    const all = listed.value;
    const found = all.find(({ run }) => run === asked.run) ?? all.find(({ task }) => task === asked.task);
    if (found) chosen.value = keyOf(found);
    select(null);
  }, [asked, answered]);
}
