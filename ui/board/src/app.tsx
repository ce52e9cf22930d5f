import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { setPaused } from "./actions";
import { Detail } from "./detail/detail";
import { Editor } from "./editor/editor";
import { Button } from "./parts/button";
import { Failure } from "./parts/empty";
import { Note } from "./parts/note";
import { Refusal } from "./refusal";
import { ReviewView } from "./review/review";
import { save, saved } from "./saved";
import { SettingsView } from "./settings/settings";
import { dialog, host, selection, status, toast, view } from "./state";
import { say, t } from "./text";
import { HistoryView } from "./views/history";
import { QueueView } from "./views/queue";
import { Sidebar } from "./views/sidebar";
import { TasksView } from "./views/tasks";
import { TodayView } from "./views/today";

const screens = {
  today: TodayView,
  review: ReviewView,
  tasks: TasksView,
  queue: QueueView,
  history: HistoryView,
  settings: SettingsView,
};

export function App() {
  const Screen = screens[view.value];
  const selected = view.value === "review" ? null : selection.value; // Review has a pane of its own
  return (
    <div class="app" data-split={!!selected} data-view={view.value} data-testid="board">
      <Sidebar />
      <main>
        <Banners />
        <div class="panes">
          <div class="view" data-testid={`view-${view.value}`}>
            <Guard key={view.value}>
              <Screen />
            </Guard>
          </div>
          {selected && (
            <section class="detail" aria-label={t("Task details")} data-testid="detail">
              <Guard>
                <Detail selected={selected} />
              </Guard>
            </section>
          )}
        </div>
        <Toasts />
      </main>
      <Dialogs />
    </div>
  );
}

function Dialogs() {
  const { editing, drafts } = saved.value;
  const draft = editing === null ? undefined : drafts[editing];
  return (
    <>
      {draft && <Editor key={editing} draft={draft} />}
      {dialog.value}
    </>
  );
}

/** The page cannot be reloaded, so a fault in one pane must leave the others working. */
function Guard({ children }: { children: ComponentChildren }) {
  const [error, reset] = useErrorBoundary();
  return error ? <Failure error={Refusal.from(error)} retry={reset} /> : children;
}

function Banners() {
  const { problem, problemPhrase, warning, warningPhrase, paused, quitting } = status.value;
  const [known, setKnown] = useState<string>();
  return (
    <div class="banners">
      {problem && <Note tone="bad">{t("Errand cannot save anything: {0}", say(problemPhrase, problem))}</Note>}
      {warning && warning !== known && (
        <Note tone="warn" id="warning">
          <span>{say(warningPhrase, warning)}</span>
          <Button id="warning-ok" label={t("Got it")} onClick={() => setKnown(warning)} />
        </Note>
      )}
      {quitting && <Note tone="warn">{t("Errand will quit when the running tasks have ended.")}</Note>}
      {paused && (
        <Note tone="warn" id="paused-banner">
          <span>{t("Everything is paused. Nothing new starts except by hand.")}</span>
          <Button id="resume-all" label={t("Resume all")} onClick={() => setPaused(false)} />
        </Note>
      )}
      {!host.value.hasTray && !saved.value.knowsNoTray && (
        <Note id="no-tray">
          <span>
            {t(
              "This desktop has no tray. Errand keeps running when you close this window; start it again to come back.",
            )}
          </span>
          <Button id="no-tray-ok" label={t("Got it")} onClick={() => save({ knowsNoTray: true })} />
        </Note>
      )}
    </div>
  );
}

function Toasts() {
  const shown = toast.value;
  const clear = () => {
    toast.value = null;
  };
  useEffect(() => {
    if (!shown) return;
    const timer = setTimeout(clear, shown.failed ? 12_000 : shown.undo ? 8000 : 2500);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toasts" role="status">
      {shown && (
        <div class="toast" data-failed={shown.failed} data-testid="toast">
          <span>{shown.text}</span>
          {shown.undo && <Button id="undo" look="quiet" label={t("Undo")} onClick={() => shown.undo?.().then(clear)} />}
          {shown.failed && <Button look="quiet" label={t("Dismiss")} onClick={clear} />}
        </div>
      )}
    </div>
  );
}
