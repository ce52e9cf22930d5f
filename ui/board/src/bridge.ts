// The one way to Go: calls out, and replies and events in.

import type { Application, Export, Operations, Patch, Place, Error as Refused, TemplateName } from "./generated";
import { Refusal } from "./refusal";

type Nothing = Record<string, never>;

export interface Host {
  place: Place;
  language: string;
  platform: string;
  hasTray: boolean;
}

export interface Template {
  name: TemplateName;
  task: Patch;
}

/** What the window offers besides the table of operations. */
interface WindowCalls {
  "window.ready": { request: Nothing; reply: Host };
  "window.cancel": { request: { id: number }; reply: Nothing };
  "window.openLink": { request: { url: string }; reply: Nothing };
  "window.openFolder": { request: { path: string }; reply: Nothing };
  "window.pickFolder": { request: { start: string }; reply: { path: string } };
  "window.folderInfo": {
    request: { path: string };
    reply: { exists: boolean; git: boolean; check?: string; setup?: string };
  };
  "window.readTasks": { request: { path: string }; reply: Application };
  "window.exportTasks": { request: { path: string }; reply: Export & { written: number; strays: string[] } };
  "window.copy": { request: { text: string }; reply: Nothing };
  "window.help": { request: Nothing; reply: { pages: { name: string; title: string; markdown: string }[] } };
  "window.templates": { request: Nothing; reply: { templates: Template[] } };
}

type Calls = Operations & WindowCalls;
export type CallName = keyof Calls;
export type RequestOf<N extends CallName> = Calls[N]["request"];
export type ReplyOf<N extends CallName> = Calls[N]["reply"];

type Message = { id: number; reply?: unknown; error?: Refused } | { changed: number } | { place: Place };

declare global {
  interface Window {
    errandCall(key: string, id: number, name: string, request: string): Promise<unknown>;
    errandReceive(message: Message): void;
  }
}

const key = document.querySelector<HTMLMetaElement>("meta[name=errand-key]")?.content ?? "";
const waiting = new Map<number, (reply: unknown, refusal?: Refusal) => void>();
let lastId = 0;

export const changeListeners = new Set<() => void>();
export const placeListeners = new Set<(place: Place) => void>();

window.errandReceive = (message) => {
  if ("changed" in message) {
    for (const listener of changeListeners) listener();
  } else if ("place" in message) {
    for (const listener of placeListeners) listener(message.place);
  } else {
    const { id, reply, error } = message;
    waiting.get(id)?.(reply, error && new Refusal(error.error, error.code, error.field, error.phrase));
  }
};

/** Performs an operation. Aborting ends it in Go too, and the promise then never resolves. */
export function call<N extends CallName>(name: N, request: RequestOf<N>, signal?: AbortSignal): Promise<ReplyOf<N>> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return;
    const id = ++lastId;
    const cancel = () => {
      waiting.delete(id);
      call("window.cancel", { id }).catch(console.error);
    };
    const finish = (reply: unknown, refusal?: Refusal) => {
      waiting.delete(id);
      signal?.removeEventListener("abort", cancel);
      if (refusal) reject(refusal);
      else resolve(reply as ReplyOf<N>);
    };
    waiting.set(id, finish);
    signal?.addEventListener("abort", cancel);
    // WebKitGTK copies each message into a heap in the app, whose collector does not count short texts. They would pile up.
    const text = JSON.stringify(request).padEnd(256);
    window.errandCall(key, id, name, text).catch((error) => finish(null, Refusal.from(error)));
  });
}
