// What outlives the window. The page has no storage of its own, so Go keeps it.
import { signal } from "@preact/signals";
import { call } from "./bridge";
import type { Shelf } from "./editor/shelf";
import { sleep } from "./query";
import type { Draft } from "./review/drafts";
import { attempt } from "./state";

interface Saved extends Shelf {
  /** Unsent replies by run. */
  replies: Record<number, string>;
  /** Unsent comments and replies by result. */
  reviews: Record<string, Draft>;
  sideBySide: boolean;
  welcomed: boolean;
  knowsNoTray: boolean;
}

export const saved = signal<Saved>({
  drafts: {},
  editing: null,
  replies: {},
  reviews: {},
  sideBySide: false,
  welcomed: false,
  knowsNoTray: false,
});

export async function loadSaved() {
  const { state } = await call("board.load", {});
  try {
    saved.value = { ...saved.value, ...JSON.parse(state || "{}") };
  } catch (error) {
    console.error("starting without the saved state", error);
  }
}

let writing = false;

/** Writes at once, since the window may close at any moment, but only ten times a second. */
export async function save(change: Partial<Saved>) {
  saved.value = { ...saved.value, ...change };
  if (writing) return;
  writing = true;
  for (let written: Saved | undefined; written !== saved.value; await sleep(100)) {
    written = saved.value;
    await attempt(() => call("board.save", { state: JSON.stringify(saved.value) }));
  }
  writing = false;
}
