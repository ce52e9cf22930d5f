import type { Phrase } from "./generated";
import { say, sayAlone } from "./text";

/** An error for the user, with the field at fault if there is one. One from Go has its phrase. */
export class Refusal extends Error {
  constructor(
    private readonly text: string,
    readonly code = "internal",
    readonly field = "",
    private readonly phrase?: Phrase,
  ) {
    super();
  }

  /** Worded when it is read, so that it follows a change of language. */
  override get message(): string {
    return say(this.phrase, this.text);
  }

  /** The whole message, where it stands alone. */
  get alone(): string {
    return sayAlone(this.phrase, this.text);
  }

  /** Go begins with the field's key, which the label beside the field already says. */
  get besideField(): string {
    if (!this.field) return this.alone;
    if (!this.phrase) return this.text.replace(/^[\w.-]+: /, "");
    const cause = this.phrase.code === "common.about" ? this.phrase.args?.[1] : this.phrase;
    return typeof cause === "object" ? sayAlone(cause as Phrase) : String(cause);
  }

  static from(error: unknown): Refusal {
    return error instanceof Refusal ? error : new Refusal(error instanceof Error ? error.message : String(error));
  }
}
