import { ListOrdered } from "lucide-preact";
import { dotted } from "../format";
import type { Waiting } from "../generated";
import { Switch } from "../parts/controls";
import { Empty } from "../parts/empty";
import { List, usePages } from "../parts/list";
import { ListHead } from "../parts/list-head";
import { Note } from "../parts/note";
import { lookOf, Words } from "../parts/outcome";
import { messageOf } from "../runs";
import { changeSettings } from "../settings/change";
import { attempt, select, selection, settings } from "../state";
import { say, t } from "../text";
import { until } from "../time";

export function QueueView() {
  const pages = usePages("queue.list", {}, (queue) => queue.waiting);
  const { dispatch, queueHours } = settings.value;
  const queue = pages.data;
  return (
    <>
      <ListHead title={t("Queue")} total={pages.data?.total}>
        {queue && (
          <span class="slots" data-testid="slots">
            {Array.from({ length: Math.min(queue.slots, 8) }, (_, index) => (
              <i key={index} data-used={index < queue.slotsUsed} />
            ))}
            {t("{0} of {1} slots in use", queue.slotsUsed, queue.slots)}
          </span>
        )}
        <label class="inline" for="dispatch">
          {t("Start queued runs")}
          <Switch id="dispatch" on={dispatch} onChange={(on) => attempt(() => changeSettings({ dispatch: on }))} />
        </label>
      </ListHead>
      <div class="banners">
        {!dispatch && <Note tone="warn">{t("The queue is switched off. Runs wait here until you switch it on.")}</Note>}
        {dispatch && queueHours && <Note>{t("Queued runs start only during {0}.", queueHours)}</Note>}
      </div>
      <List
        label={t("Queue")}
        pages={pages}
        empty={
          <Empty
            icon={ListOrdered}
            title={t("Nothing is waiting")}
            text={t("Tasks without a schedule wait here for a free slot, highest score first.")}
          />
        }
        idOf={({ run }) => `waiting-${run.task}`}
        isOpen={({ run }) => run.id === selection.value?.run}
        onOpen={({ run }) => select({ task: run.task, run: run.id })}
      >
        {(waiting, index) => <Row waiting={waiting} place={index + 1} />}
      </List>
    </>
  );
}

function Row({ waiting: { run, score, first }, place }: { waiting: Waiting; place: number }) {
  const { priority, difficulty, age, total } = score;
  const parts = t("priority {0} + difficulty {1} + waiting {2}", ...[priority, difficulty, age].map(Math.round));
  const why = dotted(until(run.waitUntil), messageOf(run));
  return (
    <>
      <span class="place">{place}</span>
      <span class="lines">
        <span class="title">{run.title || run.task}</span>
        <span class="sub" title={say(run.phrase, run.message)}>
          <Words look={lookOf(run)} />
          {why && ` · ${why}`}
        </span>
      </span>
      <span class="score" title={parts}>
        <span>{first ? t("Goes first") : t("Score {0}", Math.round(total))}</span>
        <span class="sub roomy">{first ? t("scheduled or started by hand") : parts}</span>
      </span>
    </>
  );
}
