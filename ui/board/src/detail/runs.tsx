import { History } from "lucide-preact";
import { Empty } from "../parts/empty";
import { List, usePages } from "../parts/list";
import { runTime, triggerWords } from "../runs";
import { select } from "../state";
import { t } from "../text";
import { when } from "../time";
import { RunRow } from "../views/history";

/** One task's runs. A click opens a report; the arrow keys stay in the list. */
export function Runs({ task, current }: { task: string; current?: number }) {
  const pages = usePages("run.list", { name: task }, (page) => page.runs);
  return (
    <List
      label={t("Runs")}
      pages={pages}
      empty={<Empty icon={History} title={t("No runs yet")} />}
      idOf={(run) => `past-run-${run.id}`}
      isOpen={(run) => run.id === current}
      onOpen={(run, byKey) => select({ task, run: run.id, tab: byKey ? "runs" : undefined })}
    >
      {(run) => (
        <RunRow
          run={run}
          title={run.item || when(runTime(run))}
          time={run.item ? when(runTime(run)) : triggerWords(run.trigger)}
        />
      )}
    </List>
  );
}
