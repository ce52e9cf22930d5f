// The settings that are lists of named things: agents and workspaces.

import { ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { agentName, builtInAgents } from "../agents";
import { agentChoices } from "../editor/control";
import { type Agent, agentFields } from "../generated";
import { Button } from "../parts/button";
import { Card } from "../parts/card";
import { Sentence } from "../parts/sentence";
import { useAnswer } from "../query";
import { dialog, settings, toast } from "../state";
import { say, type Text, t } from "../text";
import { Adder } from "./adder";
import { changeSettings } from "./change";
import { Rename } from "./rename";
import { Setting, TaskDefaults } from "./setting";
import { Level } from "./system";
import { dropTyped, sought } from "./typed";

const agentText: Record<keyof Agent, [label: Text, help?: Text]> = {
  command: ["Program", "Its name, or its full path."],
  args: ["Arguments", "A template, in which {{prompt}} stands for the prompt."],
  adapter: ["Speaks like", "The agent that this program is or wraps, if its name does not say."],
  model: ["Model"],
  effort: ["Reasoning effort"],
};

export function Agents() {
  const { agents } = settings.value;
  const findings = useAnswer("app.agents", {}, 0, JSON.stringify(agents)).data?.findings;
  return (
    <>
      <p class="soft">
        {t(
          "Errand uses the agents that you have installed and signed in to. A preset is one of them with other settings, or any other program.",
        )}
      </p>
      <Card>
        {agentChoices().map((name) => {
          const finding = findings?.find(({ topic }) => topic === name);
          const summary = finding && (
            <Level finding={finding} words={finding.level === "ok" ? (finding.path ?? t("found")) : t("not found")} />
          );
          return (
            <Entry
              key={name}
              path={`agents.${name}`}
              title={agentName(name)}
              summary={summary}
              removes={builtInAgents.includes(name) ? undefined : agents[name]}
            >
              {finding && (
                <p class="soft" data-testid={`finding-${name}`}>
                  <Sentence text={say(finding.fixPhrase, finding.fix) || say(finding.phrase, finding.message)} />
                </p>
              )}
              {(Object.keys(agentText) as (keyof Agent)[]).map((key) => {
                const [label, help] = agentText[key];
                return (
                  <Setting
                    key={key}
                    path={`agents.${name}.${key}`}
                    label={t(label)}
                    help={help && t(help)}
                    field={agentFields[key]}
                    value={agents[name]?.[key]}
                    fallback=""
                  />
                );
              })}
            </Entry>
          );
        })}
      </Card>
      <Adder
        list="agents"
        title={t("Add a preset")}
        taken={agentChoices()}
        fields={{ name: ["Name"], command: ["Program"] }}
        needs={["command"]}
      />
    </>
  );
}

export function Workspaces() {
  const { workspaces, defaults } = settings.value;
  const names = Object.keys(workspaces);
  return (
    <>
      <p class="soft">{t("A workspace is a named folder with its own defaults for the tasks that run in it.")}</p>
      {names.length > 0 && (
        <Card>
          {Object.entries(workspaces).map(([name, spec]) => (
            <Entry
              key={name}
              path={`workspaces.${name}`}
              title={name}
              summary={<span class="soft">{spec.workdir}</span>}
              removes={spec}
            >
              <TaskDefaults path={`workspaces.${name}`} spec={spec} under={defaults} />
            </Entry>
          ))}
        </Card>
      )}
      <Adder
        list="workspaces"
        title={t("Add a workspace")}
        taken={names}
        fields={{ name: ["Name"], workdir: ["Folder"] }}
        needs={["workdir"]}
      />
    </>
  );
}

interface EntryProps {
  path: string;
  title: string;
  summary: ComponentChildren;
  /** Its stored value, if it can be removed. */
  removes?: object;
  children: ComponentChildren;
}

function Entry({ path, title, summary, removes, children }: EntryProps) {
  const [open, setOpen] = useState(false);
  const isSought = `${sought.value}.`.startsWith(`${path}.`);
  if (isSought && !open) setOpen(true);
  const rename = () => {
    dialog.value = <Rename path={path} name={title} />;
  };
  const remove = async () => {
    await changeSettings({ [path]: null });
    dropTyped(path);
    toast.value = { text: t("Removed"), undo: () => changeSettings({ [path]: removes }) };
  };
  return (
    <details class="entry" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary id={`setting-${path}`} data-testid={`entry-${path}`}>
        <ChevronRight />
        <strong>{title}</strong>
        {summary}
      </summary>
      {open && (
        <div>
          {removes && (
            <div class="inline entry-actions">
              <Button id={`rename-${path}`} label={t("Rename…")} onClick={rename} />
              <Button id={`remove-${path}`} label={t("Remove")} onClick={remove} />
            </div>
          )}
          {children}
        </div>
      )}
    </details>
  );
}
