import { ArrowUp, Reply } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { answer, retry } from "../actions";
import { rowsFor } from "../format";
import type { Run, RunDetail } from "../generated";
import { Button, isSubmitKey, withCommandKey } from "../parts/button";
import { isLive, triggerWords } from "../runs";
import { save, saved } from "../saved";
import { attempt, selection } from "../state";
import { t } from "../text";
import { Denials } from "./denials";
import { anotherWay, grantWords } from "./remedy";

function keepReply(run: Run, text: string) {
  const { [run.id]: _, ...others } = saved.value.replies;
  save({ replies: text ? { ...others, [run.id]: text } : others });
}

/** Steers a live agent run. It answers an ended one, and offers to allow exactly what it was denied. */
export function ReplyBox({ run, onFocus }: { run: Run; onFocus: () => void }) {
  const text = saved.value.replies[run.id] ?? "";
  const sending = useRef(false);
  const live = isLive(run);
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
  const askForAnotherWay = () => {
    if (!text.includes(anotherWay(run))) keepReply(run, `${text}\n\n${anotherWay(run)}`.trim());
    ref.current?.focus();
  };
  return (
    <div class="reply">
      {allowed && !live && <Denials run={run} onAllow={send} onAnotherWay={askForAnotherWay} />}
      <div class="composer">
        <textarea
          ref={ref}
          rows={Math.min(rowsFor(text, 70), 6)}
          data-testid="reply"
          aria-label={t("Reply")}
          placeholder={
            live ? t("Tell the agent something while it works…") : t("Reply, and the agent goes on where it stopped…")
          }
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

/** What the user said to start this run. */
export function SentReply({ run }: { run: RunDetail }) {
  if (!run.reply) return null;
  const { text, allow } = run.reply;
  return (
    <div class="sent" data-testid="sent-reply">
      <Reply />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what can take the focus */}
      <blockquote tabIndex={0} aria-label={triggerWords("reply")}>
        {text?.trim() && <p>{text.trim()}</p>}
        {allow && <p class="soft">{t("You allowed {0}.", allow.map(grantWords).join(t(", ")))}</p>}
      </blockquote>
      {run.actions?.includes("retry") && run.state !== "done" && (
        <Button id="send-again" label={t("Send again")} onClick={() => retry(run)} />
      )}
    </div>
  );
}
