import { withCommandKey } from "../parts/button";
import { Dialog } from "../parts/dialog";
import { type Text, t } from "../text";

type Shortcut = [Text, ...string[]];

export function Shortcuts() {
  const everywhere: Shortcut[] = [
    ["Commands", withCommandKey("K")],
    ["New task", "N"],
    ["Search", "/"],
    ["Switch view", "1", "…", "5"],
    ["Review", "R"],
    ["Previous or next row", "↑", "↓"],
    ["Go into the details", "↵"],
    ["Select a task, or all", "X", withCommandKey("A")],
    ["Edit", "E"],
    ["Run now", "⇧R"],
    ["Stop", "⇧S"],
    ["Pause or resume", "⇧P"],
    ["Save or send", withCommandKey("↵")],
    ["Close", "Esc"],
  ];
  const inReview: Shortcut[] = [
    ["Previous or next result", "K", "J"],
    ["Merge", "⇧M"],
    ["Merge all that are ready", "⇧A"],
    ["Pull request", "⇧P"],
    ["Discard", "⇧D"],
    ["Undo the last merge or discard", "⇧U"],
    ["Page down or up", t("Space"), `⇧${t("Space")}`],
    ["Previous or next file", "[", "]"],
    ["Pick a line, and comment on it", "↵", "↓", "C"],
    ["Reply", "R"],
    ["Fold a file, or show the tree", "X", "T"],
    ["Next warning", "W"],
    ["Side by side", "S"],
    ["Whole report, or the run", "E", "O"],
    ["Since the reply", "V"],
  ];
  return (
    <Dialog kind="shortcuts" title={t("Keyboard shortcuts")}>
      <div class="sheet-body">
        <Keys title={t("Errand")} shortcuts={everywhere} />
        <Keys title={t("Review")} shortcuts={inReview} />
      </div>
    </Dialog>
  );
}

function Keys({ title, shortcuts }: { title: string; shortcuts: Shortcut[] }) {
  return (
    <div>
      <h3>{title}</h3>
      <dl>
        {shortcuts.map(([label, ...keys]) => (
          <div key={label}>
            <dt>{t(label)}</dt>
            <dd>{keys.map((key) => (key === "…" ? key : <kbd key={key}>{key}</kbd>))}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
