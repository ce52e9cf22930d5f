// Where the user is, and the few facts that every view needs.
import { batch, signal } from "@preact/signals";
import type { ComponentChild } from "preact";
import type { Host } from "./bridge";
import type { Place, Settings, Status } from "./generated";
import { Refusal } from "./refusal";

export type View = Exclude<NonNullable<Place["view"]>, "new" | "">;
export type Tab = "report" | "transcript" | "log" | "changes" | "runs" | "task";

/** What the detail pane shows. Without a run it follows the task's current one. */
export interface Selection {
  task: string;
  run?: number;
  tab?: Tab;
  reply?: boolean;
}

export const host = signal<Host>({ place: {}, language: "en", platform: "", hasTray: true });
// Nothing is drawn before these two have arrived.
export const status = signal({} as Status);
export const settings = signal({} as Settings);

export const view = signal<View>("today");
export const selection = signal<Selection | null>(null);
export const dialog = signal<ComponentChild>(null);

export function go(to: View, selected: Selection | null = null) {
  batch(() => {
    view.value = to;
    selection.value = selected;
  });
}

export function select(selected: Selection | null) {
  selection.value = selected;
}

export function closeDialog() {
  dialog.value = null;
}

interface Toast {
  text: string;
  failed?: boolean;
  undo?: () => Promise<unknown>;
}

export const toast = signal<Toast | null>(null);

/** Does something that the user asked for, and shows a refusal instead of losing it. */
export async function attempt(work: () => unknown) {
  try {
    await work();
  } catch (error) {
    toast.value = { text: Refusal.from(error).message, failed: true };
  }
}
