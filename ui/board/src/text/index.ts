// Puts the board's labels and the core's phrases into the user's language.
import { signal } from "@preact/signals";
import type { Phrase, PhraseCode } from "../generated";
import { labels } from "./labels";
import { fill, type Language, word } from "./phrase";

/** A label. The English text is its own key, so one without a translation does not compile. */
export type Text = keyof typeof labels;

export const language = signal<Language>("en");

/** Translates a label. {0} and {1} are filled in, and {run|runs} agrees with the first value. */
export function t(text: Text, ...values: (string | number)[]): string {
  const pattern = language.value === "en" ? text : labels[text];
  if (values.length === 0) return pattern;
  return fill(pattern, (index) => {
    const value = values[index] ?? "";
    return typeof value === "number" ? count(value) : value;
  });
}

/** Words a phrase from the core. What was stored without one shows its English. */
export const say = (phrase: Phrase | null | undefined, english = "") =>
  phrase?.code ? word(phrase, language.value) : english;

/** The same where it stands alone, and so starts with a capital unless it starts with a quoted value. */
export const sayAlone = (phrase: Phrase | null | undefined, english = "") =>
  phrase?.code ? word(phrase, language.value, true) : english;

/** A name that the board shares with the tray and the command line, such as a state's. */
export const nameOf = (code: PhraseCode) => say({ code });

/** Words a list such as `warnings`, which has its phrases in a list beside it. */
export const sayEach = (phrases: Phrase[] | null | undefined, english: string[] | null | undefined) =>
  (english ?? []).map((text, index) => say(phrases?.[index], text));

/** Both languages group digits alike. */
export const count = (n: number) => String(n).replace(/(?<whole>\d)(?=(\d{3})+$)/g, "$<whole>,");
