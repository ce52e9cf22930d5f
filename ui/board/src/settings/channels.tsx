// Where results and notices are sent, besides the desktop.

import { call } from "../bridge";
import { Confirm } from "../dialogs/confirm";
import { FieldRow } from "../editor/control";
import type { Channel, ChannelState } from "../generated";
import { Button } from "../parts/button";
import { Card } from "../parts/card";
import { useQuery } from "../query";
import { Refusal } from "../refusal";
import { dialog, settings, toast } from "../state";
import { say, type Text, t } from "../text";
import { Adder } from "./adder";
import { changeSettings } from "./change";
import { Setting } from "./setting";
import { dropTyped } from "./typed";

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
      <Adder
        list="channels"
        title={t("Add a channel")}
        taken={Object.keys(settings.value.channels)}
        fields={{
          name: ["Name", undefined, "phone"],
          ...channelText,
          command: ["Or a command", channelText.command[1], channelText.command[2]],
        }}
        needs={["url", "command"]}
      />
    </>
  );
}

// There is no undoing it, as the board never has the URL.
function confirmRemoval(name: string) {
  const perform = () => changeSettings({ [`channels.${name}`]: null }).then(() => dropTyped(`channels.${name}`));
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
            field={{ type: "string" }}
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
