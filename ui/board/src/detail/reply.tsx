import { ArrowUp, Ban } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { answer } from "../actions";
import type { Run } from "../generated";
import { Button, isSubmitKey, withCommandKey } from "../parts/button";
import { save, saved } from "../saved";
import { attempt, selection } from "../state";
import { t } from "../text";
import { grantsOf, grantWords } from "./remedy";

function keepReply(run: Run, text: string) {
  const { [run.id]: _, ...others } = saved.value.replies;
  save({ replies: text ? { ...others, [run.id]: text } : others });
}

/** Answers an ended agent run, and offers to allow exactly what it was denied. */
export function ReplyBox({ run, onFocus }: { run: Run; onFocus: () => void }) {
  const text = saved.value.replies[run.id] ?? "";
  const sending = useRef(false);
  const grants = grantsOf(run);
  const ref = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (selection.value?.reply) ref.current?.focus();
  }, [selection.value]);
  // Once it is there it stays, or a run that starts meanwhile would turn the typing into shortcuts.
  const allowed = !!run.actions?.includes("reply");
  const offered = useRef(false);
  offered.current ||= allowed || text !== "";
  if (!offered.current) return null;
  const send = async (allow?: string[], always?: boolean) => {
    if (sending.current || (!allow && !text.trim())) return;
    sending.current = true;
    try {
      await answer(run, { text, allow, always });
      keepReply(run, "");
    } finally {
      sending.current = false;
    }
  };
  return (
    <div class="reply">
      {allowed && grants.length > 0 && (
        <div class="grants" data-testid="grants">
          <Ban data-tone="warn" />
          <p>{t("The agent was denied {0}.", grants.map(grantWords).join(t(", ")))}</p>
          <div class="inline">
            <Button
              id="allow-always"
              label={t("Always allow")}
              hint={t("Allow this for the task from now on, and go on")}
              onClick={() => send(grants, true)}
            />
            <Button id="allow-once" look="primary" label={t("Allow once and go on")} onClick={() => send(grants)} />
          </div>
        </div>
      )}
      <div class="composer">
        <textarea
          ref={ref}
          rows={Math.min(text.split("\n").length + Math.floor(text.length / 70), 6)}
          data-testid="reply"
          aria-label={t("Reply")}
          placeholder={t("Reply, and the agent goes on where it stopped…")}
          value={text}
          onFocus={onFocus}
          onInput={(event) => keepReply(run, event.currentTarget.value)}
          onKeyDown={(event) => isSubmitKey(event) && attempt(() => send())}
        />
        <Button
          id="reply-send"
          look="icon"
          icon={ArrowUp}
          label={t("Send")}
          hint={`${t("Send")} (${withCommandKey("↵")})`}
          disabled={!allowed || !text.trim()}
          onClick={() => send()}
        />
      </div>
    </div>
  );
}
