// Comments on lines, and the box that sends them to the agent with a reply.

import { signal } from "@preact/signals";
import { MessageSquare, Trash2, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useKeys } from "../diff/keys";
import { folderOf } from "../diff/outline";
import { visible } from "../diff/tags";
import { rowsFor } from "../format";
import type { Result } from "../generated";
import { Button, isSubmitKey, withCommandKey } from "../parts/button";
import { toast } from "../state";
import { t } from "../text";
import { type Comment, replyText, samePlace, withComment } from "./feedback";
import { focusList } from "./list";
import { feedbackOn, keepFeedback, reply } from "./state";

/** The line whose comment has the focus. Until it has text, it is nowhere else. */
export const writing = signal<Comment | null>(null);

const keepComment = (result: Result, comment: Comment, text: string) =>
  keepFeedback(result, withComment(feedbackOn(result), { ...comment, text }));

export function CommentField({ result, comment, onDone }: { result: Result; comment: Comment; onDone: () => void }) {
  const ref = useRef<HTMLTextAreaElement>(null);
  const wanted = writing.value && samePlace(writing.value, comment) ? writing.value : null;
  useLayoutEffect(() => {
    if (wanted) ref.current?.focus();
  }, [wanted]);
  const keyDown = (event: KeyboardEvent) => {
    if (event.isComposing || (event.key !== "Escape" && !isSubmitKey(event))) return;
    event.preventDefault();
    onDone();
  };
  return (
    <div class="comment">
      <MessageSquare data-tone="accent" />
      <textarea
        ref={ref}
        rows={Math.min(rowsFor(comment.text, 80), 8)}
        data-testid="comment"
        aria-label={t("Comment on line {0}", String(comment.line))}
        placeholder={t("Comment for the agent. Esc keeps it for your reply.")}
        value={comment.text}
        onFocus={() => {
          if (!wanted) writing.value = { ...comment, text: "" };
        }}
        onBlur={() => {
          if (wanted === writing.value && document.activeElement !== ref.current) writing.value = null;
        }}
        onInput={(event) => keepComment(result, comment, event.currentTarget.value)}
        onKeyDown={keyDown}
      />
      <Button
        id="delete-comment"
        look="icon"
        icon={Trash2}
        label={t("Delete this comment")}
        onClick={() => keepComment(result, comment, "")}
      />
    </div>
  );
}

interface Props {
  result: Result;
  offered: boolean;
  showComment: (comment: Comment) => void;
}

export function Reply({ result, offered, showComment }: Props) {
  const ref = useRef<HTMLTextAreaElement>(null);
  const feedback = feedbackOn(result);
  const sendable = result.actions.includes("reply") && replyText(feedback) !== "";
  // Once it is there it stays, or a change of stage would turn the typing into shortcuts.
  const shown = useRef(false);
  shown.current ||= offered || replyText(feedback) !== "";
  const send = () => {
    if (!sendable) return;
    focusList();
    reply(result);
  };
  const decline = () => {
    toast.value = { text: t("This result has no agent to reply to.") };
  };
  useKeys((event) => {
    if (isSubmitKey(event)) return event.repeat ? undefined : send;
    return { r: shown.current ? () => ref.current?.focus() : decline, c: offered ? undefined : decline }[event.key];
  });
  useLayoutEffect(
    () => () => {
      writing.value = null;
    },
    [],
  );
  if (!shown.current) return null;
  const keyDown = (event: KeyboardEvent) => {
    if (event.isComposing) return;
    if (isSubmitKey(event)) send();
    else if (event.key === "Escape") focusList();
    else return;
    event.preventDefault();
  };
  return (
    <div class="reply">
      {feedback.comments.length > 0 && (
        <div class="chips" data-testid="comments">
          {feedback.comments.map((comment) => (
            <span key={JSON.stringify({ ...comment, text: "" })} class="comment-chip">
              <Button
                look="quiet"
                icon={MessageSquare}
                label={`${visible(comment.path.slice(folderOf(comment.path).length))}:${comment.line}`}
                hint={comment.text}
                onClick={() => showComment(comment)}
              />
              <Button
                look="icon"
                icon={X}
                label={t("Delete this comment")}
                onClick={() => keepComment(result, comment, "")}
              />
            </span>
          ))}
        </div>
      )}
      <div class="inline">
        <textarea
          ref={ref}
          rows={Math.min(rowsFor(feedback.text, 80), 8)}
          data-testid="reply"
          aria-label={t("Reply")}
          placeholder={t("R to reply to the agent, C to comment on a line")}
          value={feedback.text}
          onInput={(event) => keepFeedback(result, { ...feedbackOn(result), text: event.currentTarget.value })}
          onKeyDown={keyDown}
        />
        <button type="button" class="button" data-testid="reply-send" disabled={!sendable} onClick={send}>
          <span>{t("Send back")}</span>
          <kbd>{withCommandKey("↵")}</kbd>
        </button>
      </div>
    </div>
  );
}
