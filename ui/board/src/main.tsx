import { effect, signal } from "@preact/signals";
import { render } from "preact";
import { App } from "./app";
import { call, placeListeners, type ReplyOf } from "./bridge";
import { onKey } from "./commands";
import { closeEditor, newTask, refileDrafts } from "./editor/open";
import type { Place } from "./generated";
import { Failure } from "./parts/empty";
import { prefetch, refreshAll, watch } from "./query";
import { Refusal } from "./refusal";
import { loadSaved, saved } from "./saved";
import { closeDialog, go, host, settings, status, view } from "./state";
import { language } from "./text";
import { date, now } from "./time";

function visit(place: Place) {
  if (!place.view && !place.task) return;
  closeDialog();
  if (place.view === "new") return newTask();
  if (saved.value.editing !== null) closeEditor();
  go(place.view || view.value, place.task ? { task: place.task, run: place.run } : null);
}

const essence = (answer: object) => JSON.stringify({ ...answer, revision: 0 });

/** Keeps a signal filled, and resolves once it first is. Equal answers redraw nothing. */
function mirror<N extends "app.status" | "settings.get">(name: N, into: { value: ReplyOf<N> }) {
  return new Promise<void>((resolve, reject) =>
    watch(name, {}, ({ data, error }) => {
      if (!data) return reject(error);
      if (essence(data) !== essence(into.value)) into.value = data;
      resolve();
    }),
  );
}

function followAppearance() {
  const media = matchMedia("(prefers-color-scheme: dark)");
  const systemDark = signal(media.matches);
  media.addEventListener("change", () => {
    systemDark.value = media.matches;
  });
  effect(() => {
    const { theme, language: chosen } = settings.value;
    language.value = (chosen && chosen !== "system" ? chosen : host.value.language) === "zh-CN" ? "zh-CN" : "en";
    const dark = theme === "dark" || (theme !== "light" && systemDark.value);
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    document.documentElement.lang = language.value;
  });
}

async function start() {
  placeListeners.add(visit);
  const [ready] = await Promise.all([
    call("window.ready", {}),
    mirror("app.status", status),
    mirror("settings.get", settings),
    loadSaved().then(refileDrafts),
    prefetch("app.today", {}),
    date(Date.now(), "longDate"), // the first date is slow to word, and Go is busy meanwhile
  ]);
  host.value = ready;
  followAppearance();
  visit(ready.place);
  render(<App />, document.body);
  addEventListener("keydown", onKey);
  setInterval(() => {
    if (document.hidden) return;
    if (new Date().getHours() !== new Date(now.value).getHours()) refreshAll(); // the timeline moves on
    now.value = Date.now();
  }, 30_000);
}

start().catch((error) => render(<Failure error={Refusal.from(error)} />, document.body));
