// Dialogs that ask for one value, and stay open to show why it was refused.
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { Problem } from "../editor/control";
import { Button, isSubmitKey, withCommandKey } from "../parts/button";
import { Dialog } from "../parts/dialog";
import { Refusal } from "../refusal";
import { closeDialog } from "../state";
import { t } from "../text";

interface Props {
  title: string;
  /** The label of the button that submits. */
  verb: string;
  /** A refusal is shown until this changes. */
  value: string;
  disabled?: boolean;
  /** It closes the dialog itself, once it has succeeded. */
  submit: () => unknown;
}

export function Question(props: Props & { children: (refusal?: Refusal) => ComponentChildren }) {
  const { title, verb, value, disabled, submit, children } = props;
  const [refused, setRefused] = useState<{ value: string; refusal: Refusal }>();
  const busy = useRef(false);
  const confirm = async () => {
    if (disabled || busy.current) return;
    busy.current = true;
    try {
      await submit();
    } catch (error) {
      setRefused({ value, refusal: Refusal.from(error) });
    }
    busy.current = false;
  };
  const keyDown = (event: KeyboardEvent) => {
    const endsLine = event.key === "Enter" && event.target instanceof HTMLInputElement;
    if (event.isComposing || !(endsLine || isSubmitKey(event))) return;
    event.preventDefault();
    confirm();
  };
  return (
    <Dialog kind="question" title={title} onKeyDown={keyDown}>
      <div class="sheet-body stack">{children(refused?.value === value ? refused.refusal : undefined)}</div>
      <div class="sheet-foot">
        <Button label={t("Cancel")} onClick={closeDialog} />
        <Button
          id="confirm"
          look="primary"
          label={verb}
          hint={withCommandKey("↵")}
          disabled={disabled}
          onClick={confirm}
        />
      </div>
    </Dialog>
  );
}

interface TextProps extends Props {
  id: string;
  label: string;
  onInput: (text: string) => void;
  /** What stands below the field while nothing is wrong. */
  about?: string;
  /** What is wrong before it has been submitted. */
  error?: Refusal;
  rows?: number;
}

export function TextQuestion({ id, label, onInput, about, error, rows, ...question }: TextProps) {
  const field = {
    "data-focus": true,
    "data-testid": id,
    "aria-label": label,
    spellcheck: false,
    value: question.value,
    onInput: (event: Event) => onInput((event.currentTarget as HTMLInputElement).value),
  };
  return (
    <Question {...question}>
      {(refusal = error) => (
        <>
          {rows ? <textarea {...field} rows={rows} /> : <input {...field} />}
          <div class="two-lines" aria-live="polite">
            {refusal ? <Problem id={id} error={refusal} /> : <p class="soft">{about}</p>}
          </div>
        </>
      )}
    </Question>
  );
}
