// Times, amounts and schedules in the user's words.
import cronstrue from "cronstrue";
import "cronstrue/locales/zh_CN";
import type { Run, Spec, TaskRow, Time } from "./generated";
import { now } from "./state";
import { count, language, type Text, t } from "./text";

export const minute = 60_000;
export const hour = 60 * minute;
export const day = 24 * hour;

const styles = {
  weekday: { weekday: "short" },
  longWeekday: { weekday: "long" },
  date: { month: "short", day: "numeric" },
  year: { year: "numeric", month: "short", day: "numeric" },
  longDate: { weekday: "long", month: "long", day: "numeric" },
  full: { weekday: "short", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;
const formats = new Map<string, Intl.DateTimeFormat>();

export function date(at: Date | number, style: keyof typeof styles, timeZone?: string): string {
  const key = `${language.value} ${style} ${timeZone}`;
  const format = formats.get(key) ?? new Intl.DateTimeFormat(language.value, { ...styles[style], timeZone });
  formats.set(key, format);
  return format.format(at);
}

const two = (n: number | string) => String(n).padStart(2, "0");
export const clock = (at: Date) => `${two(at.getHours())}:${two(at.getMinutes())}`;

/** A time as the user would type it, and as Go reads it. Swedish writes year-month-day hour:minute. */
export const typedTime = (at: Date, timeZone?: string) =>
  at.toLocaleString("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });

/** "Today 09:00", "Mon 09:00" or "Mar 1 09:00". */
export function when(time: Time | undefined): string {
  if (!time) return "";
  const at = new Date(time);
  const days = Math.round((new Date(at).setHours(0, 0, 0, 0) - new Date(now.value).setHours(0, 0, 0, 0)) / day);
  if (days === 0) return t("Today {0}", clock(at));
  if (days === 1) return t("Tomorrow {0}", clock(at));
  if (days === -1) return t("Yesterday {0}", clock(at));
  const style = days > 0 && days < 7 ? "weekday" : Math.abs(days) < 300 ? "date" : "year";
  return `${date(at, style)} ${clock(at)}`;
}

/** "5 min ago" or "in 5 min" within the hour, and the time itself beyond. */
export function near(time: Time | undefined): string {
  if (!time) return "";
  const ahead = Date.parse(time) - Math.max(now.value, Date.now());
  const minutes = Math.round(Math.abs(ahead) / minute);
  if (minutes >= 60) return when(time);
  if (minutes === 0) return ahead > 0 ? t("in a moment") : t("just now");
  return ahead > 0 ? t("in {0} min", minutes) : t("{0} min ago", minutes);
}

/** One of those times inside a sentence. */
export const midSentence = (time: string) => time.replace(/^(Today|Tomorrow|Yesterday)/, (word) => word.toLowerCase());

export const until = (time: Time) => time && t("until {0}", midSentence(when(time)));

export function span(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms > 0 && ms < 950) return t("{0}s", Math.max(ms / 1000, 0.1).toFixed(1));
  if (seconds < 60) return t("{0}s", Math.max(seconds, 0));
  if (seconds < 3600) return t("{0}m {1}s", Math.floor(seconds / 60), seconds % 60);
  return t("{0}h {1}m", Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60);
}

export const took = (run: Run) =>
  run.startedAt && run.endedAt ? span(Date.parse(run.endedAt) - Date.parse(run.startedAt)) : "";

/** A run's message, unless it only repeats the words for its state. */
export const messageOf = (run: Run) =>
  ["verified", "nothing", "slot", "user"].includes(run.reason) ? "" : run.message;

export const runTime = (run: Run) => run.endedAt ?? run.startedAt ?? run.queuedAt;

export const dollars = (usd: number) => (usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`);

export function tokens(n: number): string {
  return t("{0} tokens", n >= 1e6 ? `${(n / 1e6).toFixed(1)}M` : n >= 1e4 ? `${Math.round(n / 1e3)}k` : count(n));
}

/** Dollars where the agent reports them, else tokens. */
export function cost(spent: { costUsd: number | null; tokens: number | null }): string {
  return spent.costUsd ? dollars(spent.costUsd) : spent.tokens ? tokens(spent.tokens) : "";
}

/** Joins the parts that are there. */
export const dotted = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(" · ");

/** The commonest shapes read better than cronstrue's general wording, most of all in Chinese. */
function plainCron(cron: string): string | undefined {
  const [, minutes, hours, monthDay, weekday] = /^(\d+) (\d+) (\*|\d+) \* (\*|[0-7]|1-5)$/.exec(cron) ?? [];
  if (!minutes || !hours || !monthDay) return;
  const time = `${two(hours)}:${two(minutes)}`;
  if (monthDay !== "*") return weekday === "*" ? t("Monthly on day {0} at {1}", monthDay, time) : undefined;
  if (weekday === "*") return t("Daily at {0}", time);
  if (weekday === "1-5") return t("Weekdays at {0}", time);
  const aSunday = new Date(2023, 0, 1);
  return t(
    "Every {0} at {1}",
    date(aSunday.setDate(1 + Number(weekday)), language.value === "en" ? "longWeekday" : "weekday"),
    time,
  );
}

export function cronWords(cron: string): string {
  try {
    const locale = language.value.replace("-", "_");
    return plainCron(cron) ?? cronstrue.toString(cron, { locale, use24HourTimeFormat: true });
  } catch {
    return cron; // Errand accepts some spellings that cronstrue does not
  }
}

const units: Record<string, [one: Text, many: Text]> = {
  s: ["Every second", "Every {0} seconds"],
  m: ["Every minute", "Every {0} minutes"],
  h: ["Every hour", "Every {0} hours"],
  d: ["Every day", "Every {0} days"],
};

export function intervalWords(every: string): string {
  const n = Number(every.slice(0, -1));
  const unit = units[every.slice(-1)];
  return unit && n ? t(unit[n === 1 ? 0 : 1], n) : t("Every {0}", every);
}

export function scheduleWords(task: Spec & Pick<TaskRow, "oneShot" | "follows"> & { effective?: Spec }): string {
  const zone = task.timezone ?? task.effective?.timezone;
  if (task.cron) return cronWords(task.cron) + (zone ? ` (${zone})` : "");
  if (task.every) return intervalWords(task.every);
  if (task.at || task.oneShot) return t("Once");
  if (task.after?.length) return t("After {0}", task.after.join(", "));
  return task.follows ? t("After another task") : t("No schedule");
}

const agentNames = new Map([
  ["claude", "Claude Code"],
  ["codex", "Codex"],
  ["gemini", "Gemini CLI"],
  ["opencode", "OpenCode"],
]);
export const agentName = (agent: string) => agentNames.get(agent) ?? agent;

/** The start of a report as one line, without Markdown's marks. Code stays as it was written. */
export function excerpt(markdown = ""): string {
  // Each piece of code is matched first, so that no mark inside it is seen.
  const inline = (text: string): string =>
    text.replace(
      /`([^`\n]+)`|\*\*([^\s/*](?:.*?[^\s/])?)\*\*|\[([^\]]*)\]\([^)]*\)|\s+/g,
      (_, code?: string, bold?: string, link?: string) => code ?? ((bold ?? link) ? inline(bold ?? link ?? "") : " "),
    );
  return inline(
    markdown
      .replace(/^\s*#+\s+(.*?)(?:(\p{L})[.:。])?\s*\n+(?=\S)/gmu, "$1$2 — ")
      .replace(/^\s*(#+|[-*>])\s+|^\s*```\w*$/gm, ""),
  );
}

/** Writes out the characters that could hide or reorder text. */
export const unmask = (text: string) =>
  text.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}]/gu,
    (mark) => `⟨U+${mark.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`,
  );
