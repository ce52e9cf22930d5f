// The ways into and out of the editor.
import { call } from "../bridge";
import type { Patch, TaskDetail } from "../generated";
import { Refusal } from "../refusal";
import { save, saved } from "../saved";
import { copyOf, type Draft } from "./draft";
import {
  closed,
  refiled,
  type Shelf,
  withAnotherNew,
  withEdit,
  withNew,
  withOpen,
  without,
  withTemplate,
} from "./shelf";

function shelve(shelf: Shelf) {
  save(shelf); // the editor does not wait for the write
}

export const newTask = () => shelve(withNew(saved.value));
export const duplicateTask = (task: TaskDetail) => shelve(withAnotherNew(saved.value, copyOf(task)));
export const fromTemplate = (task: Patch) => shelve(withTemplate(saved.value, task));

export async function editTask(name: string) {
  const task = await call("task.get", { name });
  shelve(withEdit(saved.value, task));
}

export const keep = (draft: Draft) => shelve(withOpen(saved.value, draft));
export const discardDraft = (draft: Draft) => shelve(without(saved.value, draft));
export const closeEditor = () => shelve(closed(saved.value));

/** Matches the drafts that were loaded with the tasks that there are now. */
export async function refileDrafts() {
  const idOf = (key: string) =>
    call("task.get", { name: key }).then(
      (task) => task.id,
      (error) => (Refusal.from(error).code === "not-found" ? undefined : key),
    );
  const keys = Object.keys(saved.value.drafts).filter(Boolean);
  const ids = new Map(await Promise.all(keys.map(async (key) => [key, await idOf(key)] as const)));
  saved.value = { ...saved.value, ...refiled(saved.value, ids) };
}
