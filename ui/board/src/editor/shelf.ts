// The drafts that are kept, and what each way into and out of the editor does to them.
import type { Patch, TaskDetail } from "../generated";
import { baseOf, type Draft, draftOf, editedFields, isChanged, rebase, withValue } from "./draft";

export interface Shelf {
  /** Unsaved edits by task id; a new task's is under "". */
  drafts: Record<string, Draft>;
  /** The key of the draft that is open in the editor. */
  editing: string | null;
}

export const withOpen = ({ drafts }: Shelf, draft: Draft): Shelf => ({
  drafts: { ...drafts, [draft.id]: draft },
  editing: draft.id,
});

/** A save can end after the user has gone on to another draft, which then stays open. */
export function without({ drafts: { ...drafts }, editing }: Shelf, draft: Draft): Shelf {
  if (draft.displaced) drafts[draft.id] = draft.displaced;
  else delete drafts[draft.id];
  return { drafts, editing: editing === draft.id ? null : editing };
}

/** Closes the editor, and keeps its draft unless there is nothing to lose. */
export function closed(shelf: Shelf): Shelf {
  const draft = shelf.editing === null ? undefined : shelf.drafts[shelf.editing];
  return draft && !isChanged(draft) ? without(shelf, draft) : { drafts: shelf.drafts, editing: null };
}

export const withNew = (shelf: Shelf) => withOpen(shelf, shelf.drafts[""] ?? draftOf("", {}));

export function withEdit(shelf: Shelf, task: TaskDetail): Shelf {
  const left = shelf.drafts[task.id];
  return withOpen(shelf, left ? rebase(left, baseOf(task)) : draftOf(task.id, baseOf(task)));
}

/** Opens a copy or a template. The new task that was being written waits behind it. */
export function withAnotherNew(shelf: Shelf, draft: Draft): Shelf {
  const left = shelf.drafts[""];
  const holdsMore = left && editedFields(left).some((field) => left.values[field] !== draft.values[field]);
  return withOpen(shelf, { ...draft, displaced: holdsMore ? left : left?.displaced });
}

/** A template takes over the folder that was chosen in the open editor. */
export function withTemplate(shelf: Shelf, task: Patch): Shelf {
  const draft = { ...draftOf("", task), needsFolder: true };
  const folder = shelf.editing === "" && shelf.drafts[""]?.values.workdir;
  return withAnotherNew(shelf, folder ? withValue(draft, "workdir", folder) : draft);
}

/**
 * Files each draft under the id that its key leads to, since a stored key may be a name. The draft
 * of a task that is gone is dropped, unless it is open and the user can still copy from it.
 */
export function refiled({ drafts, editing }: Shelf, ids: Map<string, string | undefined>): Shelf {
  const shelf: Shelf = { drafts: {}, editing: null };
  for (const [key, draft] of Object.entries(drafts)) {
    const id = ids.get(key) ?? (key === "" || key === editing ? key : undefined);
    if (id === undefined) continue;
    shelf.drafts[id] = withId(draft, id);
    if (key === editing) shelf.editing = id;
  }
  return shelf;
}

const withId = (draft: Draft, id: string): Draft => ({
  ...draft,
  id,
  displaced: draft.displaced && withId(draft.displaced, id),
});
