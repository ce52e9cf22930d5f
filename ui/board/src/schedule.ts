// Schedules in the user's words.
import cronstrue from "cronstrue";
import "cronstrue/locales/zh_CN";
import { type Spec, type TriggerKind, taskFields } from "./generated";
import { language, type Text, t } from "./text";
import { date, two } from "./time";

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

type Scheduled = Pick<Spec, "cron" | "every" | "after" | "timezone"> & { trigger: TriggerKind; effective?: Spec };

export function scheduleWords({ trigger, cron = "", every = "", after, timezone, effective }: Scheduled): string {
  const zone = timezone ?? effective?.timezone;
  switch (trigger) {
    case "cron":
      return cronWords(cron) + (zone ? ` (${zone})` : "");
    case "every":
      return intervalWords(every);
    case "at":
      return t("Once");
    case "after":
      return after ? t("After {0}", after.join(t(", "))) : t("After another task");
    case "queue":
      return t("No schedule");
    default:
      return t(taskFields[trigger as keyof Spec].label);
  }
}
