import { useState } from "preact/hooks";
import { call } from "../bridge";
import type { PollPreview as Found } from "../generated";
import { Button } from "../parts/button";
import { Refusal } from "../refusal";
import { say, t } from "../text";
import { type Draft, patchOf } from "./draft";

/** What a poll would start. It waits to be asked, because a line that is half typed must not run. */
export function PollPreview({ draft }: { draft: Draft }) {
  const [tried, setTried] = useState<{ of: string; answer?: Found | Refusal }>();
  const { each, workdir, maxItems, env } = draft.values;
  const of = JSON.stringify([each, workdir, maxItems, env]);
  const tryIt = async () => {
    setTried({ of });
    const ask = async () => call("task.preview", { name: draft.id, task: patchOf(draft) });
    const answer = await ask().catch((error) => Refusal.from(error));
    setTried((latest) => (latest?.of === of ? { of, answer } : latest));
  };
  const { answer } = tried?.of === of ? tried : { answer: undefined };
  return (
    <div class="stack" data-testid="poll-preview" aria-live="polite">
      <div class="inline">
        <Button id="try-each" label={t("Try it")} disabled={tried?.of === of && !answer} onClick={tryIt} />
        <span class="soft">{t("Runs the line now, and starts nothing.")}</span>
      </div>
      {answer instanceof Refusal ? <p class="error">{answer.message}</p> : answer && <Starts found={answer} />}
    </div>
  );
}

function Starts({ found }: { found: Found }) {
  return (
    <>
      <p>{say(found.phrase, found.message)}</p>
      {found.starts.length > 0 && <pre class="output">{found.starts.map(({ title }) => title).join("\n")}</pre>}
    </>
  );
}
