// Replies as Go sends them, for tests.
import type { Run, Settings, TaskDetail } from "./generated";
import { settings } from "./state";

export const sampleRun = (fields: Partial<Run>) =>
  ({ id: 1, task: "job", state: "done", reason: "", verdict: fields.reason ?? "", message: "", ...fields }) as Run;

export const sampleTask = (fields: Partial<TaskDetail>) =>
  ({ id: "id-1", name: "job", effective: { title: "Job" }, ...fields }) as TaskDetail;

export function setSettings(fields: Partial<Settings> = {}) {
  settings.value = { defaults: {}, workspaces: {}, agents: {}, ...fields } as Settings;
}
