import { useState } from "preact/hooks";
import { call } from "../bridge";
import type { TaskQuery, TaskRow } from "../generated";
import { useAbortable, watch } from "../query";
import { attempt } from "../state";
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
