// Follows a run's output with calls that wait in Go until there is more.

import { useState } from "preact/hooks";
import { call } from "../bridge";
import { excerpt } from "../format";
import type { Event, Run } from "../generated";
import { sleep, useAbortable } from "../query";
import { Refusal } from "../refusal";
import { plainText } from "../terminal";
import { say } from "../text";

/** The rest between two reads. A chatty job then costs a few redraws a second, not thousands. */
export const rest = () => sleep(60);

export async function followEvents(run: number, signal: AbortSignal, take: (events: Event[], ended: boolean) => void) {
  for (let cursor = "", wait = false; ; wait = true) {
    const batch = await call("run.transcript", { run, cursor, wait }, signal);
    take(batch.events, batch.ended);
    if (batch.ended) return;
    cursor = batch.cursor;
    if (batch.events.length < 50) await rest();
  }
}

/** What a running agent or command last did, in one line. */
export function useCurrentStep(run: Run): string {
  const [step, setStep] = useState("");
  const followAgent = (signal: AbortSignal) =>
    followEvents(run.id, signal, (events) => {
      const last = events.findLast((event) => event.kind !== "result");
      const text = say(last?.phrase, last?.text).slice(0, 300);
      if (last) setStep(last.kind === "tool" ? `${last.tool}: ${text}` : excerpt(text));
    });
  const followCommand = async (signal: AbortSignal) => {
    for (let ended = false; !ended; await sleep(500)) {
      const tail = await call("run.log", { run: run.id, offset: -1024 }, signal);
      setStep(plainText(tail.text).trim().split("\n").at(-1) ?? "");
      ({ ended } = await call("run.log", { run: run.id, offset: tail.next, limit: 16, wait: true }, signal));
    }
  };
  useAbortable(
    (signal) =>
      (run.agent ? followAgent : followCommand)(signal).catch((error) => setStep(Refusal.from(error).message)),
    [run.id],
  );
  return step;
}
