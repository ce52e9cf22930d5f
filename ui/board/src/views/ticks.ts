// Which rows of a list are ticked. Rows come, go and move, so nothing here remembers a position.
import { flipped } from "../sets";

export interface Ticks {
  ids: ReadonlySet<string>;
  /** The row last ticked, from which a range runs. */
  anchor?: string;
}

export const noTicks: Ticks = { ids: new Set() };

export const toggled = ({ ids }: Ticks, id: string): Ticks => ({ ids: flipped(ids, id), anchor: id });

/** Adds the rows from the anchor to this one, as they are listed now. Without the anchor, that is this one alone. */
export function extended({ ids, anchor = "" }: Ticks, id: string, listed: string[]): Ticks {
  const ends = [listed.indexOf(anchor), listed.indexOf(id)];
  const range = ends.includes(-1) ? [id] : listed.slice(Math.min(...ends), Math.max(...ends) + 1);
  return { ids: new Set([...ids, ...range]), anchor: id };
}

/** A row that has left the list loses its tick, and does not get it back by returning. */
export function among(ticks: Ticks, listed: string[]): Ticks {
  const ids = new Set(listed.filter((id) => ticks.ids.has(id)));
  return ids.size === ticks.ids.size ? ticks : { ...ticks, ids };
}
