// The schedules that the editor offers with one click.
import { intervalWords } from "../schedule";
import { t } from "../text";
import { day, hour, minute, typedTime } from "../time";
import type { When } from "./draft";

type Suggestion = [label: string, value: string];

/** Time to finish the task and save it before the evening's time comes. */
const margin = 15 * minute;

/** Times as they are typed, and so by the clock of the task's zone. */
function times(zone: string, now: number): Suggestion[] {
  const typed = (at: number) => typedTime(new Date(at), zone);
  const today = typed(now).slice(0, 10);
  const tomorrow = new Date(Date.parse(today) + day).toISOString().slice(0, 10);
  const evening = `${today} 22:00`;
  return [
    [t("In an hour"), typed(now + hour)],
    [t("Tonight"), typed(now + margin) < evening ? evening : `${tomorrow} 02:00`],
    [t("Tomorrow {0}", "09:00"), `${tomorrow} 09:00`],
  ];
}

export function suggestions(when: When, zone: string, now: number): Suggestion[] {
  if (when === "at") return times(zone, now);
  if (when === "every") return ["10m", "1h", "6h", "1d"].map((every) => [intervalWords(every), every]);
  if (when !== "cron") return [];
  return [
    [t("Daily"), "0 9 * * *"],
    [t("Weekdays"), "0 9 * * 1-5"],
    [t("Mondays"), "0 9 * * 1"],
    [t("Monthly"), "0 10 1 * *"],
    [t("Hourly"), "0 * * * *"],
    [t("Every 10 min"), "*/10 * * * *"],
  ];
}
