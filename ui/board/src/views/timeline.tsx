import { useState } from "preact/hooks";
import { dotted } from "../format";
import type { Hour } from "../generated";
import { t } from "../text";
import { clock, when } from "../time";
import { Bars, type Segment, sum } from "./bars";

const labels = {
  done: "{0} done",
  doubtful: "{0} unconfirmed or denied something",
  failed: "{0} failed",
  other: "{0} other",
  due: "{0} due",
} as const;

const ended = ["done", "doubtful", "failed", "other"] as const;

function words(hours: Hour[], kinds: readonly (keyof typeof labels)[]): string {
  const parts = kinds.map((kind) => {
    const n = sum(hours.map((hour) => hour[kind]));
    return n > 0 && t(labels[kind], n);
  });
  return dotted(...parts) || t("no runs");
}

/** The 24 hours before now and the 24 after. */
export function Timeline(props: { hours: Hour[] }) {
  const hours = props.hours.map((hour) => ({ ...hour, done: hour.done - hour.doubtful }));
  const [pointed, setPointed] = useState<number | null>(null);
  const one = pointed === null ? undefined : hours[pointed];
  const past = t("Past 24 hours: {0}", words(hours, ended));
  const next = t("Next 24 hours: {0}", words(hours, ["due"]));
  const columns = hours.map((hour): Segment[] => [
    ["ok", hour.done],
    ["warn", hour.doubtful],
    ["other", hour.other],
    ["bad", hour.failed],
    ["due", hour.due],
  ]);
  return (
    <figure class="timeline" data-testid="timeline">
      <figcaption class="soft">
        <span>{one ? `${when(one.at)} · ${words([one], [...ended, "due"])}` : past}</span>
        <span class="roomy">{one ? "" : next}</span>
      </figcaption>
      <Bars label={`${past}. ${next}`} columns={columns} onPoint={setPointed} />
      <div class="axis" aria-hidden="true">
        {[6, 12, 18, 24, 30, 36, 42].map((index) => (
          <span
            key={index}
            class={index % 12 ? "roomy" : undefined}
            data-now={index === 24}
            style={{ left: `${((index + 0.5) / hours.length) * 100}%` }}
          >
            {index === 24 ? t("Now") : clock(new Date(hours[index]?.at ?? 0))}
          </span>
        ))}
      </div>
    </figure>
  );
}
