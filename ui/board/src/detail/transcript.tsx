import { Ban, ChevronRight, Info, MessageSquare, Route, User } from "lucide-preact";
import { memo } from "preact/compat";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Event } from "../generated";
import { Ansi } from "../parts/ansi";
import { Button } from "../parts/button";
import { Empty, Pending } from "../parts/empty";
import { Markdown } from "../parts/markdown";
import { distanceToEnd, Scroll } from "../parts/scroll";
import { useAbortable } from "../query";
import { Refusal } from "../refusal";
import { say, type Text, t } from "../text";
import { clock } from "../time";
import { collectEntries, type Entry, withoutStatusLine } from "./entries";
import { followEvents } from "./streams";

const pageSize = 150;

const steps: Record<NonNullable<Event["step"]>, Text> = {
  continue: "Next round",
  ask: "Status",
  steer: "New approach",
  nudge: "Nudge",
  check: "Check",
  gate: "Only if",
  wait: "Wait",
  retry: "Retry",
  fallback: "Fallback agent",
  resume: "Session",
  note: "Note",
  reply: "Reply",
  attach: "Terminal",
};

export function Transcript({ run }: { run: number }) {
  const [read, setRead] = useState<{ entries: Entry[]; ended: boolean }>();
  const [error, setError] = useState<Refusal>();
  // The first entry drawn. While the end is followed, that is one page before it.
  const [first, setFirst] = useState<number | null>(null);
  const ref = useRef<HTMLElement>(null);

  useAbortable(
    (signal) => {
      const collect = collectEntries();
      let atOnce = true;
      return followEvents(run, signal, (events, ended) => {
        const entries = collect(events);
        if (ended && atOnce && entries.length <= pageSize) setFirst(0); // a short, finished one is read from its start
        atOnce = false;
        setRead({ entries, ended });
      }).catch((failure) => setError(Refusal.from(failure)));
    },
    [run],
  );
  useLayoutEffect(() => {
    if (first !== null) return;
    const frame = requestAnimationFrame(() => ref.current?.scrollTo(0, ref.current.scrollHeight)); // once the Markdown is in
    return () => cancelAnimationFrame(frame);
  }, [read]);

  if (!read || error) return <Pending error={error} />;
  const { entries, ended } = read;
  if (entries.length === 0) {
    return (
      <Empty
        icon={MessageSquare}
        title={ended ? t("This run has no transcript") : t("The agent has said nothing yet")}
      />
    );
  }
  const from = first ?? Math.max(entries.length - pageSize, 0);
  const scrolled = () => ref.current && setFirst(distanceToEnd(ref.current) < 24 && !ended ? null : from);
  return (
    <Scroll ref={ref} id="transcript" label={t("Transcript")} onScroll={scrolled}>
      {from > 0 && (
        <Button id="earlier" label={t("Show earlier")} onClick={() => setFirst(Math.max(from - pageSize, 0))} />
      )}
      {entries.slice(from).map((entry, index) => (
        <Line key={from + index} {...entry} />
      ))}
      {!ended && <p class="working">{t("Live")}</p>}
    </Scroll>
  );
}

const Line = memo(({ event, result }: Entry) => {
  if (event.kind === "message") return <Markdown text={withoutStatusLine(event.text)} />;
  if (event.kind === "reply") return <UsersReply event={event} />;
  if (event.kind === "tool") return <ToolCall asked={event} result={result} />;
  if (event.kind === "result") return <ToolCall asked={{ ...event, text: "" }} result={event} />;
  return <Step event={event} />;
});

function UsersReply({ event }: { event: Event }) {
  return (
    <div class="step own" data-testid="own-reply">
      <User data-tone="accent" />
      <p>
        <b>{t("You")}</b>
        {event.text}
      </p>
      {event.at && <small>{clock(new Date(event.at))}</small>}
    </div>
  );
}

function ToolCall({ asked, result }: { asked: Event; result?: Event }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="tool" data-testid="tool" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        <b>{asked.tool || t("Result")}</b>
        <code>{asked.text.slice(0, 200)}</code>
        {result?.failed && <span data-tone="bad">{t("Failed")}</span>}
      </summary>
      {open && /\n|.{40}/.test(asked.text) && <pre>{asked.text}</pre>}
      {open && result && (
        <pre>
          <Ansi text={result.text || t("No output")} />
        </pre>
      )}
    </details>
  );
}

/** Something that Errand did, or a refusal or notice from the agent's program. */
export function Step({ event }: { event: Event }) {
  const denied = event.kind === "denied";
  const Icon = denied ? Ban : event.kind === "step" ? Route : Info;
  const label = denied ? t("Denied: {0}", event.tool ?? "") : event.step && t(steps[event.step]);
  return (
    <div class="step" data-testid="step">
      <Icon data-tone={denied || event.failed ? "warn" : event.kind === "step" ? "accent" : "soft"} />
      <p>
        {label && <b>{label}</b>}
        <span class="soft">{say(event.phrase, event.text)}</span>
      </p>
      {event.at && <small>{clock(new Date(event.at))}</small>}
    </div>
  );
}
