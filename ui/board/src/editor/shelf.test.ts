import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { sampleTask, setSettings } from "../samples";
import { copyOf, type Draft, draftOf, withValue } from "./draft";
import type { FieldName } from "./fields";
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

beforeEach(() => setSettings());

const empty: Shelf = { drafts: {}, editing: null };
const task = sampleTask({ prompt: "Old" });

function open(shelf: Shelf): Draft {
  const draft = shelf.editing === null ? undefined : shelf.drafts[shelf.editing];
  assert.ok(draft, "no draft is open");
  return draft;
}

const type = (shelf: Shelf, field: FieldName, text: string) => withOpen(shelf, withValue(open(shelf), field, text));
const discard = (shelf: Shelf) => without(shelf, open(shelf));

test("closing keeps nothing of a draft in which nothing was typed", () => {
  assert.deepEqual(closed(withNew(empty)), empty);
  assert.deepEqual(closed(withEdit(empty, task)), empty);
});

test("whatever was typed in a new task survives every way out", () => {
  const ways: Record<string, (shelf: Shelf) => Shelf> = {
    closing: closed,
    "another kind": (shelf) => closed(withOpen(shelf, { ...open(shelf), kind: "command" })),
    "an edit": (shelf) => discard(withEdit(shelf, task)),
    "a copy": (shelf) => discard(withAnotherNew(closed(shelf), copyOf(task))),
    "a template": (shelf) => closed(withTemplate(shelf, { prompt: "One" })),
    "two templates": (shelf) => discard(withTemplate(withTemplate(shelf, { prompt: "One" }), { prompt: "Two" })),
  };
  for (const field of ["prompt", "command", "title", "check", "cron", "env"] as const) {
    for (const [name, way] of Object.entries(ways)) {
      const back = withNew(way(type(withNew(empty), field, "typed")));
      assert.equal(open(back).values[field], "typed", `${field}, after ${name}`);
    }
  }
});

test("an edited copy waits behind the next one", () => {
  const first = closed(type(withAnotherNew(empty, copyOf(task)), "model", "m"));
  assert.equal(open(withNew(discard(withAnotherNew(first, copyOf(task))))).values.model, "m");
});

test("a template takes over the chosen folder, and leaves no draft behind for it", () => {
  const shelf = withTemplate(type(withNew(empty), "workdir", "/project"), { prompt: "One" });
  assert.equal(open(withNew(closed(shelf))).values.workdir, "/project");
  assert.deepEqual(discard(shelf), empty);
});

test("a draft follows its task through a rename, and does not pass to a new task of its name", () => {
  const left = closed(type(withEdit(empty, task), "prompt", "Mine"));
  assert.equal(open(withEdit(left, { ...task, name: "renamed" })).values.prompt, "Mine");
  assert.equal(open(withEdit(left, { ...task, id: "id-2", prompt: "New" })).values.prompt, "New");
});

test("a save that ends late leaves another draft open", () => {
  const saving = type(withNew(empty), "prompt", "Go");
  assert.equal(without(withEdit(saving, task), open(saving)).editing, task.id);
});

test("loading files drafts under ids, and drops those of deleted tasks", () => {
  const { id: _, ...fields } = withValue(draftOf("", { prompt: "Old" }), "prompt", "Mine");
  const stored = (name: string) => ({ ...fields, name }) as unknown as Draft;
  const drafts = { "": { ...stored(""), displaced: stored("") }, job: stored("job"), gone: stored("gone") };
  const ids = new Map([["job", task.id]]);
  const shelf = refiled({ drafts, editing: "job" }, ids);
  assert.deepEqual(Object.keys(shelf.drafts), ["", task.id]);
  assert.deepEqual([open(shelf).id, open(shelf).values.prompt], [task.id, "Mine"]);
  assert.equal(shelf.drafts[""]?.displaced?.id, "");
  assert.equal(open(refiled({ drafts, editing: "gone" }, ids)).values.prompt, "Mine");
});
