import { CircleQuestionMark, Pause, Play, Plus, Search } from "lucide-preact";
import icon from "../../../../assets/icons/errand.svg";
import { setPaused } from "../actions";
import { openHelp, openPalette, views } from "../commands";
import { newTask } from "../editor/open";
import { withCommandKey } from "../parts/button";
import { attempt, go, status, type View, view } from "../state";
import { count, t } from "../text";

export function Sidebar() {
  const { needsYou, unread, tasks, waiting, running, paused, results } = status.value;
  const counts: Partial<Record<View, number>> = { today: needsYou || unread, review: results, tasks, queue: waiting };
  const pauseLabel = paused ? t("Resume all") : t("Pause all");
  return (
    <nav class="sidebar" aria-label={t("Views")}>
      <div class="brand">
        <Logo />
        <strong>Errand</strong>
        <span data-tone={paused ? "warn" : running ? "accent" : "soft"} data-testid="app-state">
          {paused ? t("Paused") : running ? t("{0} running", running) : t("Idle")}
        </span>
      </div>
      <button type="button" class="nav raised" title={t("New task")} data-testid="new-task" onClick={() => newTask()}>
        <Plus />
        <span>{t("New task")}</span>
        <kbd>N</kbd>
      </button>
      <button type="button" class="nav gap" title={t("Commands")} data-testid="open-palette" onClick={openPalette}>
        <Search />
        <span>{t("Commands")}</span>
        <kbd>{withCommandKey("K")}</kbd>
      </button>
      {views.map(({ view: to, label, icon: Icon }) => (
        <button
          key={to}
          type="button"
          class="nav"
          title={t(label)}
          aria-current={to === view.value ? "page" : undefined}
          data-testid={`nav-${to}`}
          onClick={() => go(to)}
        >
          <Icon />
          <span>{t(label)}</span>
          {!!counts[to] && (
            <b
              class={
                to === "today" && needsYou
                  ? "count urgent"
                  : to === "today" || to === "review"
                    ? "count fresh"
                    : "count"
              }
            >
              {count(counts[to])}
            </b>
          )}
        </button>
      ))}
      <span class="spacer" />
      <button
        type="button"
        class="nav"
        title={pauseLabel}
        data-testid="pause-all"
        onClick={() => attempt(() => setPaused(!paused))}
      >
        {paused ? <Play /> : <Pause />}
        <span>{pauseLabel}</span>
      </button>
      <button type="button" class="nav" title={t("Help")} data-testid="open-help" onClick={openHelp}>
        <CircleQuestionMark />
        <span>{t("Help")}</span>
      </button>
    </nav>
  );
}

/** The app's own icon, inlined because the page may load no images. */
function Logo() {
  return <i aria-hidden="true" dangerouslySetInnerHTML={{ __html: icon }} />;
}
