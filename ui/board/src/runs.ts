// What lists and headings say of a run.
import { dotted, excerpt } from "./format";
import { type PhraseCode, patterns, type Run, type State, type Trigger } from "./generated";
import { plainText } from "./terminal";
import { nameOf, say } from "./text";
import { span } from "./time";

export const isLive = (run?: Run | null) => run?.state === "running" || run?.state === "pending";

/** What needs the user stays unread until it is dealt with or dismissed. */
export const isReadOnceSeen = (run?: Run) => !!run?.unread && !run.actions?.includes("dismiss");

export const isDenied = (run: Run) => run.verdict === "denied";

export function stateWords(state?: State, verdict = ""): string {
  const exact = `state.${state}-${verdict}`;
  return nameOf(exact in patterns.en ? (exact as PhraseCode) : `state.${state ?? "none"}`);
}

export const triggerWords = (trigger: Trigger) => nameOf(`state.trigger-${trigger}`);

export const took = (run: Run) =>
  run.startedAt && run.endedAt ? span(Date.parse(run.endedAt) - Date.parse(run.startedAt)) : "";

/** A run's message, unless it only repeats the words for its state. */
export const messageOf = (run: Run) =>
  ["verified", "nothing", "slot", "user"].includes(run.reason) ? "" : say(run.phrase, run.message);

export const runTime = (run: Run) => run.endedAt ?? run.startedAt ?? run.queuedAt;

/** What a run has to say, in one line. */
export function gist(run: Run): string {
  const summary = run.agent ? excerpt(run.summary) : plainText(run.summary ?? "");
  if (isDenied(run)) return dotted(messageOf(run), summary);
  return run.state === "done" || run.reason === "exit"
    ? summary || messageOf(run)
    : messageOf(run).replaceAll("`", "") || summary;
}
