// Times and spans in the user's words.
import { signal } from "@preact/signals";
import type { Time } from "./generated";
import { language, t } from "./text";

/** The clock behind "5 min ago". */
export const now = signal(Date.now());

export const minute = 60_000;
export const hour = 60 * minute;
export const day = 24 * hour;

const full = {
  weekday: "short",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
} as const;
const styles = {
  weekday: { weekday: "short" },
  longWeekday: { weekday: "long" },
  date: { month: "short", day: "numeric" },
  year: { year: "numeric", month: "short", day: "numeric" },
  longDate: { weekday: "long", month: "long", day: "numeric" },
  full,
  fullWithYear: { ...full, year: "numeric" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;
const formats = new Map<string, Intl.DateTimeFormat>();

export function date(at: Date | number, style: keyof typeof styles, timeZone?: string): string {
  const key = `${language.value} ${style} ${timeZone}`;
  const format = formats.get(key) ?? new Intl.DateTimeFormat(language.value, { ...styles[style], timeZone });
  formats.set(key, format);
  return format.format(at);
}

export const two = (n: number | string) => String(n).padStart(2, "0");
export const clock = (at: Date) => `${two(at.getHours())}:${two(at.getMinutes())}`;

/** A time as the user would type it, and as Go reads it. Swedish writes year-month-day hour:minute. */
export const typedTime = (at: Date, timeZone?: string) =>
  at.toLocaleString("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });

export const systemZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The zone itself, or the system's for one that is not given, is half typed, or that only Go knows. */
export function usableZone(zone?: string): string {
  try {
    typedTime(new Date(0), zone);
    return zone ?? systemZone();
  } catch {
    return systemZone();
  }
}

/** A time that the user is about to agree to, with its year unless that is this one. */
export function previewTime(time: string, zone: string): string {
  const year = (at: number) => typedTime(new Date(at), zone).slice(0, 4);
  const at = Date.parse(time);
  return date(at, year(at) === year(now.value) ? "full" : "fullWithYear", zone);
}

export const hasPassed = (time?: string) => !(Date.parse(time ?? "") > Date.now());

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
