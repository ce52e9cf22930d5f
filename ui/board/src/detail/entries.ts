// The entries of a transcript.
import type { Event } from "../generated";

/** An event, and for a tool call its result. */
export interface Entry {
  event: Event;
  result?: Event;
}

/** Gives a function that takes events as they come, and returns all the entries so far. */
export function collectEntries() {
  const entries: Entry[] = [];
  const calls = new Map<string | undefined, Entry>();
  return (events: Event[]): Entry[] => {
    for (const event of events) {
      const entry = { event };
      const asked = event.kind === "result" && calls.get(event.callId);
      if (asked) asked.result = event;
      else entries.push(entry);
      if (event.kind === "tool") calls.set(event.callId, entry);
    }
    return entries;
  };
}

/** The step that follows the line, or the run's outcome, says the same in words. */
export const withoutStatusLine = (text: string) => text.replace(/\n[*`]*STATUS: (done|nothing|continue)\W*$/i, "");
