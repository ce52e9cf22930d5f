import { LayoutTemplate } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../bridge";
import type { Patch } from "../generated";
import { Button, isSubmitKey, withCommandKey } from "../parts/button";
import { Dialog } from "../parts/dialog";
import { useAnswer } from "../query";
import { Refusal } from "../refusal";
import { go, select, selection, settings, toast, view } from "../state";
import { sayEach, t } from "../text";
import { Problem } from "./control";
import { applies, type Draft, isChanged, patchOf } from "./draft";
import { fieldNames } from "./fields";
import { Form } from "./form";
import { closeEditor, discardDraft, fromTemplate } from "./open";
import { TemplateCards } from "./templates";

function tryPatch(draft: Draft): Patch | Refusal {
  try {
    return patchOf(draft);
  } catch (error) {
    return Refusal.from(error);
  }
}

async function store(draft: Draft) {
  const { env, allow, after } = draft.base;
  const seen = { env: env ?? undefined, allow: allow ?? undefined, after: after ?? undefined };
  const task = patchOf(draft);
  const before = draft.base.name;
  const { name, warnings, warningPhrases } = await (draft.id
    ? call("task.update", { name: draft.id, task, seen })
    : call("task.create", { task }));
  discardDraft(draft);
  // Such as a missing program, which would otherwise show only when the task is due.
  if (warnings?.length)
    toast.value = {
      text: t("Saved, but it cannot start yet: {0}", sayEach(warningPhrases, warnings).join(" ")),
      failed: true,
    };
  else if (draft.id) toast.value = { text: t("Saved") };
  if (!draft.id) return go(view.value === "queue" ? "queue" : "tasks", { task: name });
  if (selection.value && selection.value.task === before) select({ ...selection.value, task: name });
}

export function Editor({ draft }: { draft: Draft }) {
  const [browsing, setBrowsing] = useState(false);
  const [refused, setRefused] = useState<{ draft: Draft; error: Refusal }>();
  const saving = useRef(false);
  const body = draft.kind === "agent" ? "prompt" : "command";
  const written = !!draft.values[body]?.trim();
  const homeless = draft.needsFolder && !draft.values.workdir?.trim() && !settings.value.defaults.workdir;
  const patch = tryPatch(draft);
  const checked = useAnswer(
    "task.check",
    written && !homeless && !(patch instanceof Refusal) ? { name: draft.id, task: patch } : null,
    400,
  );
  const error = patch instanceof Refusal ? patch : refused?.draft === draft ? refused.error : checked.error;

  const submit = async () => {
    if (saving.current) return;
    saving.current = true;
    try {
      if (!written)
        throw new Refusal(
          body === "prompt" ? t("Say what the agent should do.") : t("Say what to run."),
          "invalid",
          body,
        );
      if (homeless) throw new Refusal(t("Choose the project’s folder"), "invalid", "workdir");
      if (draft.when !== "queue" && !draft.values[draft.when]?.trim()) throw new Refusal("", "invalid", draft.when);
      await store(draft);
    } catch (failure) {
      setRefused({ draft, error: Refusal.from(failure) });
    }
    saving.current = false;
  };
  useLayoutEffect(() => document.getElementById(`field-${refused?.error.field}`)?.focus(), [refused]);

  const pick = (task: Patch) => {
    fromTemplate(task);
    setBrowsing(false);
  };
  const atField = fieldNames.some((name) => name === error?.field && applies(name, draft));
  const runsNow = !draft.id && draft.when === "queue" && !draft.values.after?.trim();
  return (
    <Dialog
      kind="editor"
      title={draft.id ? t("Edit task") : t("New task")}
      onClose={closeEditor}
      onKeyDown={(event) => isSubmitKey(event) && submit()}
    >
      <div class="sheet-body">
        {browsing ? <TemplateCards onPick={pick} /> : <Form draft={draft} error={error} effective={checked.data} />}
      </div>
      {!atField && <Problem id="editor" error={error} away />}
      <div class="sheet-foot">
        {!draft.id && (
          <Button
            id="templates"
            look="quiet"
            icon={LayoutTemplate}
            label={t("Templates")}
            pressed={browsing}
            onClick={() => setBrowsing(!browsing)}
          />
        )}
        <span class="spacer" />
        <Button
          id="discard"
          label={isChanged(draft) ? t("Discard") : t("Cancel")}
          onClick={() => discardDraft(draft)}
        />
        <Button
          id="save"
          look="primary"
          label={draft.id ? t("Save") : runsNow ? t("Create and run") : t("Create")}
          hint={withCommandKey("↵")}
          disabled={browsing}
          onClick={submit}
        />
      </div>
    </Dialog>
  );
}
