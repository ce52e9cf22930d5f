// Acting on several tasks at once.

import {
  Archive,
  ArchiveRestore,
  CirclePlay,
  CircleStop,
  type LucideIcon,
  Pause,
  Play,
  Trash2,
  X,
} from "lucide-preact";
import { confirmDelete } from "../actions";
import { call } from "../bridge";
import type { Batch, TaskRow } from "../generated";
import { Button } from "../parts/button";
import { Refusal } from "../refusal";
import { select, selection, toast } from "../state";
import { say, type Text, t } from "../text";
import type { useTicks } from "./use-ticks";

type BatchAction = Exclude<Batch["action"], "undo-archive">;

const batches: Record<BatchAction, [Text, LucideIcon]> = {
  run: ["Run", Play],
  stop: ["Stop", CircleStop],
  pause: ["Pause", Pause],
  resume: ["Resume", CirclePlay],
  archive: ["Archive", Archive],
  restore: ["Restore", ArchiveRestore],
  delete: ["Delete…", Trash2],
};

export function BatchBar({ ticks, archived }: { ticks: ReturnType<typeof useTicks>; archived: boolean }) {
  const perform = async (action: Batch["action"], rows: TaskRow[]): Promise<void> => {
    const { results } = await call("task.batch", { action, names: rows.map(({ id }) => id) });
    ticks.clear();
    if (action === "delete" && rows.some((row) => row.name === selection.value?.task)) select(null);
    const refused = rows.flatMap(({ name }, index) => {
      const { error, phrase } = results[index] ?? {};
      return error ? [{ name, why: say(phrase, error) }] : [];
    });
    const [first] = refused;
    if (first) throw new Refusal(t("{0} of {1} refused. {2}: {3}", refused.length, rows.length, first.name, first.why));
    const undo = action === "archive" ? () => perform("undo-archive", rows) : undefined;
    toast.value = { text: t("Done for {0} {task|tasks}", rows.length), undo };
  };
  const choose = async (action: Batch["action"]) => {
    const rows = await ticks.chosen();
    if (rows.length === 0) return;
    if (action !== "delete") return perform(action, rows);
    confirmDelete(t("Delete {0} {task|tasks}?", rows.length), () => perform(action, rows), <Named rows={rows} />);
  };
  const offered: BatchAction[] = archived
    ? ["restore", "delete"]
    : ["run", "stop", "pause", "resume", "archive", "delete"];
  return (
    <div class="batch" data-testid="batch">
      <strong>{t("{0} selected", ticks.count)}</strong>
      {offered.map((action) => {
        const [label, icon] = batches[action];
        return (
          <Button
            key={action}
            id={`batch-${action}`}
            look="quiet"
            icon={icon}
            label={t(label)}
            hint={t(label)}
            onClick={() => choose(action)}
          />
        );
      })}
      <Button id="batch-clear" look="icon" icon={X} label={t("Cancel")} onClick={ticks.clear} />
    </div>
  );
}

const mostNamed = 1000;

function Named({ rows }: { rows: TaskRow[] }) {
  return (
    <ul class="named" data-testid="to-delete">
      {rows.slice(0, mostNamed).map(({ name, title }) => (
        <li key={name}>
          {title || name} {title && title !== name && <small>{name}</small>}
        </li>
      ))}
      {rows.length > mostNamed && <li class="soft">{t("and {0} more", rows.length - mostNamed)}</li>}
    </ul>
  );
}
