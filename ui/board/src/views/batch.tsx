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
import { useState } from "preact/hooks";
import { confirmDelete } from "../actions";
import { call } from "../bridge";
import type { Batch, TaskQuery, TaskRow } from "../generated";
import { Button } from "../parts/button";
import { useAbortable, watch } from "../query";
import { Refusal } from "../refusal";
import { attempt, select, selection, toast } from "../state";
import { say, type Text, t } from "../text";
import { among, extended, noTicks, type Ticks, toggled } from "./ticks";

const idOf = (row: TaskRow) => row.id;

/** The ticks on a query's tasks, of which only some rows have been fetched. */
export function useTicks(query: TaskQuery, fetched: TaskRow[]) {
  // Ticks belong to one filter, so that an action never reaches tasks that it hides.
  const filter = JSON.stringify(query);
  const [state, setState] = useState({ filter, ticks: noTicks });
  const current = (of: typeof state) => (of.filter === filter ? of.ticks : noTicks);
  const change = (how: (ticks: Ticks) => Ticks) => setState((old) => ({ filter, ticks: how(current(old)) }));
  const { ids, anchor = "" } = current(state);
  const near = fetched.map(idOf);
  const allRows = async () => (await call("task.rows", query)).rows;

  // Only the whole list can tell a row that was scrolled away from one that has left.
  const astray = near.filter((id) => ids.has(id)).length < ids.size;
  useAbortable(
    (signal) =>
      astray &&
      watch("task.rows", query, ({ data }) => data && change((ticks) => among(ticks, data.rows.map(idOf))), signal),
    [astray, filter],
  );

  return {
    count: ids.size,
    has: (row: TaskRow) => ids.has(idOf(row)),
    toggle: (row: TaskRow, extend: boolean) =>
      attempt(async () => {
        if (!extend || ids.size === 0) return change((ticks) => toggled(ticks, idOf(row)));
        const listed = near.includes(anchor) ? near : (await allRows()).map(idOf);
        change((ticks) => extended(ticks, idOf(row), listed));
      }),
    all: () =>
      attempt(async () => {
        const listed = new Set((await allRows()).map(idOf));
        change((ticks) => ({ ...ticks, ids: listed }));
      }),
    clear: () => change(() => noTicks),
    /** The ticked tasks that are in the list at this moment. */
    chosen: async () => (astray ? await allRows() : fetched).filter((row) => ids.has(idOf(row))),
  };
}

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
    const { results } = await call("task.batch", { action, names: rows.map(idOf) });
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
