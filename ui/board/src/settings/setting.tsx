// One setting. It is saved as soon as the user leaves it, and a refusal appears beside it. Esc takes the typing back.

import { flushSync } from "preact/compat";
import { useEffect, useState } from "preact/hooks";
import { call } from "../bridge";
import { Control, type ControlProps, FieldRow } from "../editor/control";
import { exampleOf, fieldsOf, fromText, type Group, groups, helpOf, labelOf, toText } from "../editor/fields";
import { type Spec, taskFields } from "../generated";
import { Button } from "../parts/button";
import { Card } from "../parts/card";
import { Refusal } from "../refusal";
import { saved } from "../saved";
import { settings, toast } from "../state";
import { t } from "../text";
import { changeSettings } from "./change";
import { dropTyped, keepTyped } from "./typed";

interface Props extends Pick<ControlProps, "label" | "field" | "fallback" | "example"> {
  /** Its dotted key. */
  path: string;
  value: unknown;
  help?: string;
}

export function Setting({ path, value, help, ...control }: Props) {
  const typed = saved.value.typed[path];
  const [error, setError] = useState<Refusal>();
  const name = path.slice(path.lastIndexOf(".") + 1);
  const stored = toText(name, value);
  const id = `setting-${path}`;
  // A switch or a choice that is refused goes back. Typing is kept.
  const isChoice = () => !!document.getElementById(id)?.matches("select, [role=switch]");
  const forget = () => {
    setError(undefined);
    dropTyped(path);
  };
  useEffect(() => {
    if (!typed && error && !isChoice()) setError(undefined); // discarded from the list of what is unsaved
  }, [!typed]);
  const adopt = async () => {
    settings.value = await call("inbox.adopt", { folder: typed?.text.trim() ?? "" });
    forget();
  };
  const holdsNotes = path === "inbox" && error?.code === "conflict";
  const shown = holdsNotes
    ? new Refusal(t("That folder holds Markdown files. As the inbox, it would run them all as tasks and move them."))
    : (error ?? (typed?.refusal ? new Refusal(typed.refusal) : undefined));
  const onChange = async (text: string, done: boolean) => {
    const before = saved.value.typed[path];
    if (text === stored) return forget();
    // Only the difference is saved, as others may change a list meanwhile.
    const typing = { text, seen: before ? before.seen : value, label: control.label };
    keepTyped(path, typing);
    if (!done) return holdsNotes ? setError(undefined) : undefined; // the offer was for another folder
    const isLatest = () => saved.value.typed[path]?.text === text;
    try {
      const wanted = fromText(name, control.field, text);
      const none = { allow: [], env: {} }[name];
      await changeSettings({ [path]: none ? { seen: typing.seen ?? none, wanted: wanted ?? none } : wanted });
      if (before) toast.value = { text: t("Saved") };
      if (isLatest()) forget();
    } catch (failure) {
      if (!isLatest()) return;
      const refusal = Refusal.from(failure);
      setError(refusal);
      if (isChoice()) dropTyped(path);
      else keepTyped(path, { ...typing, refusal: refusal.besideField });
      if (!document.getElementById(id)) {
        toast.value = { text: t("“{0}” was not saved: {1}", control.label, refusal.besideField), failed: true };
      }
    }
  };
  return (
    <FieldRow id={id} label={control.label} help={help} error={shown}>
      <Control
        {...control}
        id={id}
        name={name}
        value={typed?.text ?? stored}
        invalid={!!shown}
        onChange={onChange}
        onCancel={() => flushSync(forget)} // the field is left next, and must hold the stored text by then
      />
      {holdsNotes && <Button id="adopt-inbox" label={t("Run them")} onClick={adopt} />}
    </FieldRow>
  );
}

/** Defaults for task fields: the app's own, or a workspace's over those. */
export function TaskDefaults({ path, spec, under = {} }: { path: string; spec: Spec; under?: Spec }) {
  return Object.entries({ main: "Basics" as const, ...groups }).map(([group, title]) => {
    const rows = fieldsOf(group as Group)
      .filter((name) => !taskFields[name].own)
      .map((name) => (
        <Setting
          key={name}
          path={`${path}.${name}`}
          label={labelOf(name)}
          help={helpOf(name)}
          field={taskFields[name]}
          value={spec[name]}
          fallback={toText(name, under[name])}
          example={exampleOf(name)}
        />
      ));
    return (
      rows.length > 0 && (
        <Card key={group} title={t(title)}>
          {rows}
        </Card>
      )
    );
  });
}
