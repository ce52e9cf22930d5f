// The fields of the editor.
import { Check, ChevronRight, Plus } from "lucide-preact";
import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import { agentName, builtInAgents } from "../agents";
import { type Spec, taskFields } from "../generated";
import { Button } from "../parts/button";
import { Segments, Switch } from "../parts/controls";
import { Note } from "../parts/note";
import { useAnswer } from "../query";
import type { Refusal } from "../refusal";
import { save } from "../saved";
import { openSettings } from "../settings/settings";
import { settings } from "../state";
import { type Text, t } from "../text";
import { Control, FieldRow, Problem } from "./control";
import { applies, type Draft, usesShell, withValue } from "./draft";
import {
  choiceWords,
  exampleOf,
  type FieldName,
  fieldsOf,
  type Group,
  groups,
  helpOf,
  labelOf,
  toText,
} from "./fields";
import { keep } from "./open";
import { PollPreview } from "./preview";
import { WhenField } from "./when";

const accessHelp: Record<NonNullable<Spec["access"]>, Text> = {
  "read-only": "The agent can look, and change nothing.",
  workspace: "The agent can edit files and run commands inside its folder.",
  full: "The agent can do anything that you can, anywhere on this machine.",
};

/** What unset fields come to before Go has been able to say. */
function inherited(draft: Draft): Spec {
  const { defaults, workspaces, commandTimeout, commandMaxAttempts } = settings.value;
  const forCommand = draft.kind === "command" && { timeout: commandTimeout, maxAttempts: commandMaxAttempts };
  return { ...defaults, ...forCommand, ...workspaces[draft.values.workdir || defaults.workdir || ""] };
}

export function Form({ draft, error, effective }: { draft: Draft; error?: Refusal; effective?: Spec }) {
  const { kind, values } = draft;
  const defaults = inherited(draft);
  const findings = useAnswer("app.agents", {}).data?.findings ?? [];
  const errorAt = (name: FieldName) => (error?.field === name ? error : undefined);
  const set = (name: FieldName, text: string) => text !== (values[name] ?? "") && keep(withValue(draft, name, text));
  const fallback = (name: FieldName) => toText(name, (values[name] ? undefined : effective?.[name]) ?? defaults[name]);

  const workdir = values.workdir?.trim() || defaults.workdir || "";
  const path = settings.value.workspaces[workdir]?.workdir ?? workdir;
  const looked = useAnswer("window.folderInfo", path ? { path } : null, 150);
  const inGit = looked.data?.git;
  const access = (values.access || defaults.access || "workspace") as keyof typeof accessHelp;
  const unconfined = findings.some((finding) => finding.unconfined);
  const agent =
    values.agent ||
    fallback("agent") ||
    findings.find((finding) => finding.isAgent && finding.level === "ok")?.topic ||
    (builtInAgents[0] ?? "");
  const missing = findings.find(({ topic, level }) => topic === agent && level !== "ok" && !values.cli?.trim());

  const control = (name: FieldName, more?: { example?: string; fallback?: string }) => (
    <Control
      id={`field-${name}`}
      name={name}
      label={labelOf(name)}
      field={taskFields[name]}
      value={values[name] ?? ""}
      fallback={fallback(name)}
      example={exampleOf(name)}
      invalid={!!errorAt(name)}
      onChange={(text) => set(name, text)}
      {...more}
    />
  );
  const row = (name: FieldName) => (
    <FieldRow key={name} id={`field-${name}`} label={labelOf(name)} help={helpOf(name)} error={errorAt(name)}>
      {control(name)}
      {name === "each" && values.each?.trim() && <PollPreview draft={draft} />}
      {name === "check" && values.check && kind === "agent" && access !== "full" && unconfined && (
        <Note tone="warn" id="unconfined">
          {t(
            "This system cannot confine the check, which runs code that the agent may have edited. It runs only if you add check:unconfined under “Also allow”, and then with all your rights.",
          )}
        </Note>
      )}
    </FieldRow>
  );

  // An offer that was taken stays in sight, so that it can be taken back.
  const offer = (name: "check" | "setup", wanted: boolean) => {
    const line = looked.request?.path === path && looked.data?.[name];
    if (!line || !wanted || (values[name] ? values[name] !== line : defaults[name])) return null;
    return (
      <Button
        id={`offer-${name}`}
        look="chip"
        icon={values[name] ? Check : Plus}
        label={t(name === "check" ? "Check with {0}" : "Set up with {0}", line)}
        hint={helpOf(name)}
        pressed={!!values[name]}
        onClick={() => set(name, values[name] ? "" : line)}
      />
    );
  };
  const offers = [
    offer("check", kind === "agent" && access !== "read-only"),
    offer("setup", (values.worktree || fallback("worktree")) === "true" || !!values.setup),
  ];

  const body = kind === "agent" ? "prompt" : "command";
  const lines = (values[body] ?? "").slice(0, 2000).match(/.{1,80}\n?|\n/g)?.length ?? 0;
  const workspaces = Object.keys(settings.value.workspaces);
  return (
    <>
      <div class="inline">
        <Segments
          id="kind"
          label={t("Kind of task")}
          value={kind}
          options={[
            ["agent", t("Agent")],
            ["command", t("Command")],
          ]}
          onChange={(to) => keep({ ...draft, kind: to })}
        />
        <span class="spacer" />
        {kind === "agent" ? (
          control("agent", { fallback: values.agent ? defaults.agent || "" : agent })
        ) : (
          <label class="inline soft" for="field-shell">
            {t("Run through the shell")}
            <Switch id="field-shell" on={usesShell(draft)} onChange={(on) => set("shell", String(on))} />
          </label>
        )}
      </div>
      <textarea
        id={`field-${body}`}
        data-testid={`field-${body}`}
        data-focus
        class={kind === "agent" ? "body" : "body code"}
        rows={Math.min(Math.max(lines, kind === "agent" ? 4 : 2), Math.floor(innerHeight / 100))}
        aria-label={labelOf(body)}
        aria-invalid={!!errorAt(body)}
        placeholder={kind === "agent" ? t("What should the agent do? Say what done looks like.") : "git fetch --all"}
        spellcheck={false}
        value={values[body] ?? ""}
        onInput={(event) => set(body, event.currentTarget.value)}
      />
      <Problem id={`field-${body}`} error={errorAt(body) ?? errorAt("shell") ?? errorAt("agent")} />
      {kind === "agent" && missing && !errorAt("agent") && (
        <Note tone="warn" id="agent-missing">
          <span>{t("{0} was not found, so this task cannot start yet.", agentName(missing.topic))}</span>
          <Button
            id="set-up"
            label={t("Set up an agent")}
            onClick={() => {
              save({ editing: null });
              openSettings("agents");
            }}
          />
        </Note>
      )}
      <FieldRow id="field-workdir" label={t("Folder")} error={errorAt("workdir")}>
        {control("workdir", {
          fallback: defaults.workdir,
          example: draft.needsFolder ? t("Choose the project’s folder") : t("An empty folder of the task’s own"),
        })}
        {workspaces.length > 0 && (
          <div class="chips">
            {workspaces.map((name) => (
              <Button
                key={name}
                look="chip"
                label={name}
                pressed={name === workdir}
                onClick={() => set("workdir", name)}
              />
            ))}
          </div>
        )}
        {offers.some(Boolean) && <div class="chips">{offers}</div>}
      </FieldRow>
      <WhenField draft={draft} error={draft.when === "queue" ? undefined : errorAt(draft.when)} />
      {kind === "agent" && (
        <FieldRow id="field-access" label={t("Access")} help={t(accessHelp[access])} error={errorAt("access")}>
          <Segments
            id="access"
            label={t("Access")}
            value={access}
            options={Object.keys(accessHelp).map((level) => [level, choiceWords(level, taskFields.access)])}
            onChange={(to: string) => set("access", to)}
          />
        </FieldRow>
      )}
      {kind === "agent" && row("network")}
      {(inGit || values.worktree || errorAt("worktree")) && row("worktree")}
      <div class="folds">
        {(Object.keys(groups) as (keyof typeof groups)[]).map((group) => (
          <Fold key={group} group={group} draft={draft} error={error} row={row} />
        ))}
      </div>
    </>
  );
}

interface FoldProps {
  group: Exclude<Group, "main">;
  draft: Draft;
  error?: Refusal;
  row: (name: FieldName) => ComponentChild;
}

/** A group of further fields. Closed, it says which of them are set. */
function Fold({ group, draft, error, row }: FoldProps) {
  const names = fieldsOf(group).filter((name) => applies(name, draft));
  const faulty = names.some((name) => name === error?.field);
  const [open, setOpen] = useState(group === "items" && !!draft.values.each);
  if (names.length === 0) return null;
  const given = names.filter((name) => draft.values[name]?.trim()).map((name) => labelOf(name));
  return (
    <details open={open || faulty} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary data-testid={`fold-${group}`}>
        <ChevronRight />
        {t(groups[group])}
        <span class="soft">{given.join(t(", "))}</span>
      </summary>
      {(open || faulty) && names.map(row)}
    </details>
  );
}
