// A run's state as an icon and words, never as colour alone.
import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleMinus,
  CircleQuestionMark,
  CircleSlash,
  CircleStop,
  CircleX,
  Clock,
  type LucideIcon,
} from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { span } from "../format";
import type { Reason, Reasons, Run, State, Time } from "../generated";
import { type Text, t } from "../text";

export interface Look {
  icon: LucideIcon;
  tone: "ok" | "bad" | "warn" | "accent" | "soft";
  words: Text;
}

export const states: Record<State, Look> = {
  pending: { icon: Clock, tone: "soft", words: "Waiting" },
  running: { icon: CircleDot, tone: "accent", words: "Running" },
  done: { icon: CircleCheck, tone: "ok", words: "Done" },
  failed: { icon: CircleX, tone: "bad", words: "Failed" },
  stopped: { icon: CircleStop, tone: "soft", words: "Stopped" },
  skipped: { icon: CircleSlash, tone: "soft", words: "Skipped" },
};

const reasons: { [S in State]: Record<Reasons[S], Text> } = {
  pending: {
    slot: "Waiting for a free slot",
    folder: "Waiting for its folder",
    held: "On hold",
    retry: "Waiting to try again",
    limit: "Waiting out a usage limit",
    offline: "Waiting for the network",
    after: "Waiting for an earlier task",
    budget: "Waiting for tomorrow’s budget",
  },
  running: { "": "Running" },
  done: { "": "Done", verified: "Done and verified", nothing: "Nothing to do", unconfirmed: "Ended, unconfirmed" },
  failed: {
    exit: "Failed with an error",
    spawn: "Failed to start",
    timeout: "Failed: out of time",
    blocked: "Failed: blocked",
    stalled: "Failed: stalled",
    rounds: "Failed: too many rounds",
    unreachable: "Failed: no answer from the agent",
    offline: "Failed: no network",
    auth: "Failed: sign-in needed",
    check: "Failed its check",
    gate: "Failed: broken condition",
    budget: "Failed: over budget",
    interrupted: "Failed: interrupted",
    copy: "Failed: trouble with its copy",
    setup: "Failed its setup",
  },
  stopped: { user: "Stopped by you", deadline: "Stopped at its deadline" },
  skipped: {
    user: "Skipped by you",
    overlap: "Skipped: still running",
    missed: "Skipped: time was missed",
    gate: "Skipped: condition not met",
    after: "Skipped: earlier task not done",
  },
};

/** A task's row gives the verdict as its reason, and a run gives its denials. */
interface Standing {
  state?: State;
  reason?: Reason | "denied";
  denials?: Run["denials"];
}

const deniedLook: Look = { icon: CircleAlert, tone: "warn", words: "Done, but denied something" };

/** The same rule as Run.Denied in core/task. */
export const isDenied = ({ state, reason, denials }: Standing) =>
  state === "done" && reason !== "verified" && !!denials?.length;

export function lookOf(standing: Standing): Look {
  const { state, reason = "" } = standing;
  if (!state) return { icon: CircleDashed, tone: "soft", words: "Not run yet" };
  if (reason === "denied" || isDenied(standing)) return deniedLook;
  const known: Partial<Record<Reason, Text>> = reasons[state];
  const look = { ...states[state], words: known[reason] ?? states[state].words };
  if (reason === "unconfirmed") return { ...look, icon: CircleQuestionMark, tone: "warn" };
  if (reason === "nothing") return { ...look, icon: CircleMinus, tone: "soft" };
  return look;
}

export function Mark({ look: { icon: Icon, tone } }: { look: Look }) {
  return <Icon class="mark" data-tone={tone} />;
}

/** Only trouble is coloured, so that it stands out in a list. */
export function Words({ look }: { look: Look }) {
  return (
    <span class="words" data-tone={look.tone === "ok" ? "soft" : look.tone}>
      {t(look.words)}
    </span>
  );
}

/** The last 20 results, oldest first. Height tells them apart as well as colour. */
export function Strip({ recent = "" }: { recent?: string }) {
  const many = (letters: string) => [...recent].filter((letter) => letters.includes(letter)).length;
  const label = t("Last {0} {run|runs}: {1} done, {2} failed", recent.length, many("dn"), many("f"));
  return (
    <span class="strip" role="img" aria-label={label} title={label}>
      {[...recent.padStart(20, "-")].map((letter, index) => (
        <i key={index} class={letter} />
      ))}
    </span>
  );
}

export function Elapsed({ since }: { since: Time }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return <span>{since && span(Math.floor((now - Date.parse(since)) / 1000) * 1000)}</span>;
}

export function Title({ text, unread }: { text: string; unread?: boolean }) {
  return (
    <span class="titled">
      <span class="title">{text}</span>
      {unread && <i class="unread" role="img" aria-label={t("Unread")} />}
    </span>
  );
}
