import { useState } from "preact/hooks";
import { Control, FieldRow, Problem } from "../editor/control";
import { Button } from "../parts/button";
import { Card } from "../parts/card";
import { Refusal } from "../refusal";
import { type Text, t } from "../text";
import { changeSettings } from "./change";
import { formOf } from "./typed";

interface Props {
  list: "agents" | "workspaces" | "channels";
  title: string;
  taken: string[];
  /** By key, with the name among them. */
  fields: Record<string, [label: Text, help?: Text, example?: string]>;
  /** The keys of which a new entry needs one, besides its name. */
  needs: string[];
}

/** The form that adds a preset, a workspace or a channel. */
export function Adder({ list, title, taken, fields, needs }: Props) {
  const [typed, setTyped] = formOf(list);
  const [error, setError] = useState<Refusal>();
  const given = Object.entries(typed).map(([key, text]): [string, string] => [key, text.trim()]);
  const { name = "", ...entry } = Object.fromEntries(given.filter(([, text]) => text));
  const add = async () => {
    try {
      if (taken.includes(name)) throw new Refusal(t("That name is taken."));
      if (name.includes(".")) throw new Refusal(t("A name cannot contain a dot."));
      await changeSettings({ [`${list}.${name}`]: entry });
      setTyped();
      setError(undefined);
    } catch (failure) {
      setError(Refusal.from(failure));
    }
  };
  return (
    <Card title={title}>
      {Object.entries(fields).map(([key, [label, help, example]]) => (
        <FieldRow key={key} id={`add-${key}`} label={t(label)} help={help && t(help)}>
          <Control
            id={`add-${key}`}
            name={key}
            label={t(label)}
            field={{ type: "string" }}
            value={typed[key] ?? ""}
            example={example && t("e.g. {0}", example)}
            onChange={(text) => setTyped(key, text)}
          />
        </FieldRow>
      ))}
      <div class="card-foot">
        <Problem id="add" error={error} />
        <Button id="add" label={t("Add")} disabled={!name || !needs.some((key) => entry[key])} onClick={add} />
      </div>
    </Card>
  );
}
