// Which fields a task's definition lists. An approval is given to what these say.
import { type FieldName, fieldNames } from "../editor/fields";
import type { TaskDetail } from "../generated";

const shownApart: FieldName[] = ["title", "prompt", "command", "workdir", "cron", "every"];
const alwaysForAgents: FieldName[] = ["agent", "access", "network", "timeout"];
// Whatever widens a run's reach is shown even when it comes from a workspace or the defaults.
const ifInherited: FieldName[] = [
  "env",
  "cli",
  "allow",
  "trustFolder",
  "check",
  "onlyIf",
  "setup",
  "land",
  "fallback",
  "webhook",
  "model",
];

export const shownFields = (task: TaskDetail) =>
  fieldNames.filter(
    (name) =>
      !shownApart.includes(name) &&
      (task[name] !== undefined ||
        (ifInherited.includes(name) && task.effective[name]) ||
        (!task.commandLine && alwaysForAgents.includes(name))),
  );
