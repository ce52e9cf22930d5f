// The stretch of time that History covers, and its days as the columns of a chart.
import type { Day } from "../generated";
import { typedTime } from "../time";

export type Period = "today" | "week" | "last-week" | "month" | "year" | "ever" | "dates";

export interface Dates {
  from?: string;
  to?: string;
}

/** Counts by the calendar, since a day need not have 24 hours. A period that is open-ended takes in live runs. */
export function datesOf(period: Exclude<Period, "dates">, now: number): Dates {
  const today = new Date(now);
  const ago = (days: number) =>
    typedTime(new Date(today.getFullYear(), today.getMonth(), today.getDate() - days, 12)).slice(0, 10);
  if (period === "ever") return {};
  const sinceMonday = (today.getDay() + 6) % 7;
  if (period === "last-week") return { from: ago(sinceMonday + 7), to: ago(sinceMonday + 1) };
  return { from: ago({ today: 0, week: 6, month: 29, year: 364 }[period]) };
}

export interface Sum extends Omit<Day, "date"> {
  first: string;
  last: string;
}

export function sumOf(days: Day[]): Sum {
  const total = (of: Exclude<keyof Day, "date">) => days.reduce((sum, day) => sum + day[of], 0);
  return {
    first: days[0]?.date ?? "",
    last: days.at(-1)?.date ?? "",
    done: total("done"),
    doubtful: total("doubtful"),
    failed: total("failed"),
    stopped: total("stopped"),
    skipped: total("skipped"),
    seconds: total("seconds"),
    costUsd: total("costUsd"),
    tokens: total("tokens"),
  };
}

const mostColumns = 53;

/** A column is a day or, where those would be too narrow, whole weeks counted back from the last day. */
export function columnsOf(days: Day[]): Sum[] {
  const each = days.length <= mostColumns ? 1 : 7 * Math.ceil(days.length / 7 / mostColumns);
  const columns: Sum[] = [];
  for (let end = days.length; end > 0; end -= each) columns.unshift(sumOf(days.slice(Math.max(end - each, 0), end)));
  return columns;
}
