// Where results and notices are sent, besides the desktop.
import { useState } from "preact/hooks";
import { call } from "../bridge";
import { Confirm } from "../dialogs/confirm";
import { Control, FieldRow, Problem } from "../editor/control";
import type { Channel, ChannelState } from "../generated";
import { Button } from "../parts/button";
import { Card } from "../parts/card";
import { useQuery } from "../query";
import { Refusal } from "../refusal";
import { dialog, settings, toast } from "../state";
import { say, type Text, t } from "../text";
import { change, Setting } from "./setting";
import { dropTyped, formOf } from "./typed";

const asText = { type: "string" } as const;

const channelText: Record<keyof Channel, [label: Text, help: Text, example: string]> = {
  url: ["URL", "Of ntfy, Slack, Discord, Telegram or mail. Once saved, it is never shown.", "https://ntfy.sh/TOPIC"],
  command: ["Command", "A shell line that gets the message on standard input.", "cat >> ~/errand.txt"],
  digest: ["Daily digest at", "One message a day in place of single results.", "08:00"],
};

export function Channels() {
  const states = useQuery("channel.list", {}).data?.channels;
  return (
    <>
      <p class="soft">{t("A channel gets what your tasks notify you of, wherever you are.")}</p>
      {Object.entries(settings.value.channels).map(([name, channel]) => (
        <Existing key={name} name={name} channel={channel} state={states?.find((state) => state.name === name)} />
      ))}
      <Adder />
    </>
  );
}

// There is no undoing it, as the board never has the URL.
function confirmRemoval(name: string) {
  const perform = () => change({ [`channels.${name}`]: null }).then(() => dropTyped(`channels.${name}`));
  dialog.value = (
    <Confirm title={t("Remove {0}?", name)} choices={[{ id: "confirm", label: t("Remove"), danger: true, perform }]}>
      {t("Messages that still wait for it are dropped.")}
    </Confirm>
  );
}

function Existing({ name, channel, state }: { name: string; channel: Channel; state?: ChannelState }) {
  const test = async () => {
    const { note } = await call("channel.test", { name });
    toast.value = { text: say(note.phrase, note.message) };
  };
  const note = state && say(state.note.phrase, state.note.message);
  const fails = state?.state === "fails";
  return (
    <Card title={name}>
      {([channel.url ? "url" : "command", "digest"] as const).map((key) => {
        const [label, help, example] = channelText[key];
        return (
          <Setting
            key={key}
            path={`channels.${name}.${key}`}
            label={t(label)}
            help={t(help)}
            field={asText}
            value={channel[key]}
            example={t("e.g. {0}", example)}
          />
        );
      })}
      <FieldRow
        id={`channel-${name}`}
        label={t("Delivery")}
        help={fails ? t("Correct it, then send a test.") : note}
        error={fails && note ? new Refusal(note) : undefined}
      >
        <div class="inline">
          <Button id={`remove-channel-${name}`} label={t("Remove…")} onClick={() => confirmRemoval(name)} />
          <Button id={`test-channel-${name}`} label={t("Send a test")} onClick={test} />
        </div>
      </FieldRow>
    </Card>
  );
}

function Adder() {
  const [typed, setTyped] = formOf("channels");
  const [error, setError] = useState<Refusal>();
  const name = typed.name?.trim() ?? "";
  const channel = { url: typed.url?.trim(), command: typed.command?.trim(), digest: typed.digest?.trim() };
  const add = async () => {
    try {
      if (Object.keys(settings.value.channels).includes(name)) throw new Refusal(t("That name is taken."));
      if (name.includes(".")) throw new Refusal(t("A name cannot contain a dot."));
      await change({ [`channels.${name}`]: Object.fromEntries(Object.entries(channel).filter(([, text]) => text)) });
      setTyped();
      setError(undefined);
    } catch (failure) {
      setError(Refusal.from(failure));
    }
  };
  const input = (key: keyof Channel | "name", label: Text, help: Text | undefined, example: string) => (
    <FieldRow id={`add-${key}`} label={t(label)} help={help && t(help)}>
      <Control
        id={`add-${key}`}
        name={`channel-${key}`}
        label={t(label)}
        field={asText}
        value={typed[key] ?? ""}
        example={t("e.g. {0}", example)}
        onChange={(text) => setTyped(key, text)}
      />
    </FieldRow>
  );
  return (
    <Card title={t("Add a channel")}>
      {input("name", "Name", undefined, "phone")}
      {input("url", ...channelText.url)}
      {input("command", "Or a command", channelText.command[1], channelText.command[2])}
      {input("digest", ...channelText.digest)}
      <div class="card-foot">
        <Problem id="add" error={error} />
        <Button id="add" label={t("Add")} disabled={!name || !(channel.url || channel.command)} onClick={add} />
      </div>
    </Card>
  );
}
