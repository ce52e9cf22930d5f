// Choosing when a task runs, with its next times from Go.

import { type ScheduleField, scheduleFields, taskFields } from "../generated";
import { Button } from "../parts/button";
import { optionsOf, Segments, Select } from "../parts/controls";
import { Note } from "../parts/note";
import { useAnswer } from "../query";
import { Refusal } from "../refusal";
import { cronWords, intervalWords } from "../schedule";
import { say, type Text, t } from "../text";
import { clock, hasPassed, now, previewTime, usableZone } from "../time";
import { FieldRow, Problem } from "./control";
import { type Draft, setsTime, type When, withValue, withWhen, zoneOf } from "./draft";
import { helpOf, labelOf } from "./fields";
import { keep } from "./open";
import { suggestions } from "./suggestions";

const shortNames: Partial<Record<When, Text>> = { queue: "Now", at: "Once", every: "Interval", cron: "Schedule" };

/** Go says which kinds of schedule there are. One without a short name has its field's label. */
function kinds() {
  const labels = { ...shortNames } as Record<When, Text>;
  for (const name of scheduleFields) labels[name] ??= taskFields[name].label;
  return optionsOf(labels);
}

/** What to type, for the kinds that Go can preview. */
const formats: Partial<Record<ScheduleField, Text>> = {
  at: "year-month-day hour:minute",
  every: "such as 90s, 10m, 2h or 1d",
  cron: "cron, or words such as weekdays 9:00",
};

export function WhenField({ draft, error }: { draft: Draft; error?: Refusal }) {
  const { when } = draft;
  return (
    <FieldRow id={`field-${when}`} label={t("When")}>
      <Segments
        id="when"
        label={t("When")}
        value={when}
        options={kinds()}
        onChange={(to) => keep(withWhen(draft, to))}
      />
      {when === "queue" ? (
        <p class="soft">
          {draft.values.after?.trim()
            ? t("It runs after each success of the tasks that it follows.")
            : draft.id
              ? t("It has no schedule, and runs when you start it.")
              : t("It joins the queue, and starts when a slot is free.")}
        </p>
      ) : (
        <Schedule key={when} draft={draft} when={when} error={error} />
      )}
    </FieldRow>
  );
}

function Schedule({ draft, when, error }: { draft: Draft; when: ScheduleField; error?: Refusal }) {
  const value = draft.values[when] ?? "";
  const timezone = zoneOf(draft.values);
  const set = (text: string) => keep(withValue(draft, when, text));
  const format = formats[when];
  const query = format ? { [when]: value, timezone } : null;
  const { data, error: refused } = useAnswer("schedule.preview", query, 80);
  const problem = value.trim() ? (refused ?? error) : new Refusal(t("Fill this in, or choose “Now”."));
  const words = data?.cron ? cronWords(data.cron) : data?.every && intervalWords(data.every);
  // People who do not read cron can still move a daily or weekly time.
  const [, minutes, hours, days] = (when === "cron" && /^(\d+) (\d+) (\S+ \S+ \S+)$/.exec(value.trim())) || [];
  const id = `field-${when}`;
  const zone = usableZone(timezone && (data?.timezone ?? timezone));
  // The machine may have slept since the buttons were drawn.
  const choose = (index: number) => {
    now.value = Date.now();
    set(suggestions(when, zone, now.value)[index]?.[1] ?? "");
  };
  return (
    <>
      <div class="chips">
        {suggestions(when, zone, now.value).map(([label, suggested], index) => (
          <Button
            key={label}
            id={`suggested-${suggested}`}
            look="chip"
            label={label}
            pressed={suggested === value}
            onClick={() => choose(index)}
          />
        ))}
      </div>
      <div class="inline fill">
        <input
          id={id}
          data-testid={id}
          class="code short"
          aria-label={labelOf(when)}
          aria-invalid={!!problem}
          spellcheck={false}
          value={value}
          onInput={(event) => set(event.currentTarget.value)}
        />
        <small class="spacer">{format ? t(format) : helpOf(when)}</small>
        {days && (
          <TimeOfDay hours={Number(hours)} minutes={Number(minutes)} onChange={(h, m) => set(`${m} ${h} ${days}`)} />
        )}
      </div>
      <Problem id={id} error={problem} />
      {data && !problem && (
        <div class="preview" data-testid="preview" aria-live="polite">
          <p>
            {words && <strong>{words}</strong>}
            {data.cron && data.cron !== value.trim() && <code data-testid="preview-cron">{data.cron}</code>}
            <small data-testid="preview-zone">{zone}</small>
          </p>
          <ol>
            {data.times.map((time) => (
              <li key={time}>{previewTime(time, zone)}</li>
            ))}
          </ol>
          {when === "at" && hasPassed(data.times[0]) && (
            <p data-tone="warn">
              {!draft.id || setsTime(draft)
                ? t("That time has passed, so the task will run at once.")
                : t("That time has passed.")}
            </p>
          )}
        </div>
      )}
      {!problem &&
        data?.hints.map(({ kind, phrase, message, suggest }) => (
          <Note key={kind} tone="warn" id="hint">
            <span>{say(phrase, message)}</span>
            {suggest && <Button id="use-hint" label={t("Use {0}", suggest)} onClick={() => set(suggest)} />}
          </Note>
        ))}
    </>
  );
}

function TimeOfDay({
  hours,
  minutes,
  onChange,
}: {
  hours: number;
  minutes: number;
  onChange: (h: number, m: number) => void;
}) {
  const current = hours * 60 + minutes;
  const times = [...new Set([...Array.from({ length: 48 }, (_, half) => half * 30), current])].sort((a, b) => a - b);
  return (
    <Select
      id="time-of-day"
      label={t("Time of day")}
      value={String(current)}
      options={times.map((time) => [String(time), clock(new Date(2000, 0, 1, 0, time))])}
      onChange={(time) => onChange(Math.floor(Number(time) / 60), Number(time) % 60)}
    />
  );
}
