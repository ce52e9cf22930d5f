// What outlives the window. The page has no storage of its own, so Go keeps it.
import { signal } from "@preact/signals";
import { call } from "./bridge";
import type { Shelf } from "./editor/shelf";
import { sleep } from "./query";
import type { Feedback } from "./review/feedback";
import { attempt } from "./state";

/** What was typed in a setting, until Go has taken it. */
export interface Typed {
  text: string;
  /** The value that the typing began from. */
  seen: unknown;
  label: string;
  refusal?: string;
}

interface Saved extends Shelf {
  /** Unsent replies by run. */
  replies: Record<number, string>;
  /** Unsent comments and replies by result. */
  reviews: Record<string, Feedback>;
  /** Unsaved settings by key. */
  typed: Record<string, Typed>;
  /** The forms that add a preset, a workspace or a channel. */
  forms: Record<string, Record<string, string>>;
  sideBySide: boolean;
  welcomed: boolean;
  knowsNoTray: boolean;
}

export const saved = signal<Saved>({
  drafts: {},
  editing: null,
  replies: {},
  reviews: {},
  typed: {},
  forms: {},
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

/** A channel's URL is never shown again, so what is typed there lasts only as long as the window. */
const withoutSecrets = (key: string, value: unknown) => (key.startsWith("channels.") ? undefined : value);

let writing = false;

/** Writes at once, since the window may close at any moment, but only ten times a second. */
export async function save(change: Partial<Saved>) {
  saved.value = { ...saved.value, ...change };
  if (writing) return;
  writing = true;
  for (let written: Saved | undefined; written !== saved.value; await sleep(100)) {
    written = saved.value;
    await attempt(() => call("board.save", { state: JSON.stringify(saved.value, withoutSecrets) }));
  }
  writing = false;
}
