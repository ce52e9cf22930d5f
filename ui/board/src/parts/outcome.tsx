// A run's state as an icon and words, never as colour alone.

import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleMinus,
  CirclePause,
  CircleQuestionMark,
  CircleSlash,
  CircleStop,
  CircleX,
  Clock,
  type LucideIcon,
  ShieldAlert,
} from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { Reason, State, TaskRow, Time } from "../generated";
import { stateWords } from "../runs";
import { t } from "../text";
import { span } from "../time";

export interface Look {
  icon: LucideIcon;
  tone: "ok" | "bad" | "warn" | "accent" | "soft";
  words: string;
}

const states: Record<State, Omit<Look, "words">> = {
  pending: { icon: Clock, tone: "soft" },
  running: { icon: CircleDot, tone: "accent" },
  done: { icon: CircleCheck, tone: "ok" },
  failed: { icon: CircleX, tone: "bad" },
  stopped: { icon: CircleStop, tone: "soft" },
  skipped: { icon: CircleSlash, tone: "soft" },
};

const verdicts: Partial<Record<Reason, Omit<Look, "words">>> = {
  denied: { icon: CircleAlert, tone: "warn" },
  unconfirmed: { icon: CircleQuestionMark, tone: "warn" },
  nothing: { icon: CircleMinus, tone: "soft" },
};

export function lookOf({ state, verdict = "" }: { state?: State; verdict?: Reason }): Look {
  const mark = state ? (verdicts[verdict] ?? states[state]) : { icon: CircleDashed, tone: "soft" as const };
  return { ...mark, words: stateWords(state, verdict) };
}

export const approvalLook = (): Look => ({ icon: ShieldAlert, tone: "warn", words: t("Needs approval") });

/** How a task's last run stands. */
export const lastLook = (row: TaskRow) => lookOf({ state: row.state, verdict: row.reason });

export function rowLook(row: TaskRow): Look {
  if (row.state === "running" || row.archived) return lastLook(row);
  if (row.needsApproval) return approvalLook();
  return row.paused ? { icon: CirclePause, tone: "soft", words: t("Paused") } : lastLook(row);
}

export function Mark({ look: { icon: Icon, tone } }: { look: Look }) {
  return <Icon class="mark" data-tone={tone} />;
}

/** Only trouble is coloured, so that it stands out in a list. */
export function Words({ look }: { look: Look }) {
  return <span data-tone={look.tone === "ok" ? "soft" : look.tone}>{look.words}</span>;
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
