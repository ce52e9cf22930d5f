// One setting. It is saved as soon as the user leaves it, and a refusal appears beside it.
import { useRef, useState } from "preact/hooks";
import { call } from "../bridge";
import { Control, type ControlProps, FieldRow } from "../editor/control";
import { exampleOf, fieldsOf, fromText, type Group, groups, helpOf, labelOf, toText } from "../editor/fields";
import { type Spec, taskFields } from "../generated";
import { Button } from "../parts/button";
import { Card } from "../parts/card";
import { Refusal } from "../refusal";
import { settings, toast } from "../state";
import { t } from "../text";

export async function change(values: Record<string, unknown>) {
  settings.value = await call("settings.set", { values });
}

interface Props extends Pick<ControlProps, "label" | "field" | "fallback" | "example"> {
  /** Its dotted key. */
  path: string;
  value: unknown;
  help?: string;
}

export function Setting({ path, value, help, ...control }: Props) {
  const [typed, setTyped] = useState<string>();
  const [error, setError] = useState<Refusal>();
  const name = path.slice(path.lastIndexOf(".") + 1);
  const stored = toText(name, value);
  const id = `setting-${path}`;
  // What the typing began from. Only the difference is saved, as others may change a list meanwhile.
  const seen = useRef(value);
  if (typed === undefined) seen.current = value;
  const toSend = (text: string) => {
    const wanted = fromText(name, control.field, text);
    const none = { allow: [], env: {} }[name];
    return none ? { seen: seen.current ?? none, wanted: wanted ?? none } : wanted;
  };
  const adopt = async () => {
    settings.value = await call("inbox.adopt", { folder: typed?.trim() ?? "" });
    setError(undefined);
    setTyped(undefined);
  };
  const holdsNotes = path === "inbox" && error?.code === "conflict";
  const shown = holdsNotes
    ? new Refusal(t("That folder holds Markdown files. As the inbox, it would run them all as tasks and move them."))
    : error;
  const onChange = async (text: string, done: boolean) => {
    setTyped(text);
    if (!done) return holdsNotes ? setError(undefined) : undefined; // the offer was for another folder
    try {
      if (text !== stored) {
        await change({ [path]: toSend(text) });
        if (typed !== undefined) toast.value = { text: t("Saved") };
      }
      setError(undefined);
      setTyped((latest) => (latest === text ? undefined : latest));
    } catch (failure) {
      const refusal = Refusal.from(failure);
      setError(refusal);
      if (typed === undefined && refusal.code !== "conflict") setTyped(undefined); // a switch or a choice goes back; typing is kept
    }
  };
  return (
    <FieldRow id={id} label={control.label} help={help} error={shown}>
      <Control {...control} id={id} name={name} value={typed ?? stored} invalid={!!error} onChange={onChange} />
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
