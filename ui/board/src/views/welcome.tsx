// The first run.
import { CircleCheck, CircleDashed, Play, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { agentName } from "../agents";
import { call } from "../bridge";
import { fromTemplate, newTask } from "../editor/open";
import { TemplateCards } from "../editor/templates";
import { Button } from "../parts/button";
import { useAnswer } from "../query";
import { save } from "../saved";
import { openSettings } from "../settings/settings";
import { attempt, go, host } from "../state";
import { t } from "../text";

async function runSample() {
  const command =
    host.value.platform === "windows" ? "echo Hello from Errand& date /t" : "echo Hello from Errand; date";
  const { name } = await call("task.create", { task: { title: t("Say hello"), command, shell: true } });
  go("tasks", { task: name });
}

export function Welcome() {
  const agents = useAnswer("app.agents", {}).data?.findings.filter((finding) => finding.isAgent);
  const [atLogin, setAtLogin] = useState(true);
  const begin = async (work: () => unknown) => {
    await work();
    save({ welcomed: true });
    if (atLogin) await call("app.autostart", { on: true });
  };
  return (
    <div class="scroll">
      <div class="welcome" data-testid="welcome">
        <h1>{t("Welcome to Errand")}</h1>
        <p class="lead">
          {t("Errand runs coding agents and commands while you are away, and tells you what happened.")}
        </p>
        <ul class="found" data-testid="agents-found">
          {agents?.map(({ topic, level, path }) => (
            <li key={topic} title={path}>
              {level === "ok" ? <CircleCheck data-tone="ok" /> : <CircleDashed data-tone="soft" />}
              {agentName(topic)}
              <span class="soft">{level === "ok" ? t("found") : t("not found")}</span>
            </li>
          ))}
        </ul>
        {agents?.every((agent) => agent.level !== "ok") && (
          <p class="inline soft">
            {t("No agent was found. Commands work without one.")}
            <Button label={t("Set up an agent")} onClick={() => openSettings("agents")} />
          </p>
        )}
        <div class="inline start">
          <Button
            id="welcome-new"
            look="primary"
            icon={Plus}
            label={t("Write a task")}
            onClick={() => begin(newTask)}
          />
          <Button id="welcome-sample" icon={Play} label={t("Run a sample command")} onClick={() => begin(runSample)} />
          <label class="inline" title={t("Takes effect when you continue")}>
            <input
              type="checkbox"
              data-testid="welcome-autostart"
              checked={atLogin}
              onChange={() => setAtLogin(!atLogin)}
            />
            {t("Start Errand at login")}
          </label>
        </div>
        <h2>{t("Or start from a template")}</h2>
        <TemplateCards onPick={(task) => attempt(() => begin(() => fromTemplate(task)))} />
      </div>
    </div>
  );
}
