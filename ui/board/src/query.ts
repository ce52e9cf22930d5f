// Keeps what is on screen in step with Go, by asking again whenever something has changed.
import { useLayoutEffect, useState } from "preact/hooks";
import { type CallName, call, changeListeners, type ReplyOf, type RequestOf } from "./bridge";
import { Refusal } from "./refusal";

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export interface Answer<N extends CallName> {
  data?: ReplyOf<N>;
  error?: Refusal;
  /** The request that this answers. It lags while a newer one is on its way. */
  request?: RequestOf<N>;
}

/**
 * Delivers an answer now and after every change, until the signal aborts. Changes that come
 * during a call make one more call, after a rest as long as the call took, so that a busy
 * scheduler never spends more than half its time on the board.
 */
export function watch<N extends CallName>(
  name: N,
  request: RequestOf<N>,
  deliver: (answer: Answer<N>) => void,
  signal?: AbortSignal,
) {
  let busy = false;
  let stale = false;
  const refresh = async () => {
    stale = true;
    if (busy) return;
    busy = true;
    while (stale) {
      stale = false;
      const began = performance.now();
      deliver(await ask(name, request, signal));
      if (stale) await sleep(Math.min(performance.now() - began, 1000));
    }
    busy = false;
  };
  changeListeners.add(refresh);
  signal?.addEventListener("abort", () => changeListeners.delete(refresh));
  refresh();
}

function ask<N extends CallName>(name: N, request: RequestOf<N>, signal?: AbortSignal): Promise<Answer<N>> {
  return call(name, request, signal).then(
    (data) => ({ data, request }),
    (error) => ({ error: Refusal.from(error), request }),
  );
}

/** Asks everything on screen again. */
export function refreshAll() {
  for (const listener of changeListeners) listener();
}

// Recent answers, so that a view that is opened again is drawn in its first frame.
const recent = new Map<string, { answer: unknown; json: string }>();

/** Gives the answer that it already had if the new one is equal, so that nothing is redrawn. */
function remember<N extends CallName>(key: string, answer: Answer<N>): Answer<N> {
  const known = recent.get(key);
  recent.delete(key);
  if (!answer.data) return answer;
  const json = JSON.stringify(answer.data);
  const kept = known?.json === json ? known : { answer, json };
  recent.set(key, kept);
  const [oldest] = recent.keys();
  if (recent.size > 24 && oldest) recent.delete(oldest);
  return kept.answer as Answer<N>;
}

const keyOf = (name: CallName, request: unknown) => name + JSON.stringify(request);

/** Has an answer ready for a view that is about to be drawn. */
export async function prefetch<N extends CallName>(name: N, request: RequestOf<N>) {
  remember(keyOf(name, request), await ask(name, request));
}

/** The live answer to a request. The previous one stays until the next arrives. */
export function useQuery<N extends CallName>(name: N, request: RequestOf<N>): Answer<N> {
  const key = keyOf(name, request);
  const [answer, setAnswer] = useState(() => (recent.get(key)?.answer ?? {}) as Answer<N>);
  useAbortable((signal) => watch(name, request, (fresh) => setAnswer(remember(key, fresh)), signal), [key]);
  return answer;
}

/** The answer to a request that the change feed has no bearing on. A delay waits for typing to pause. */
export function useAnswer<N extends CallName>(
  name: N,
  request: RequestOf<N> | null,
  delay = 0,
  version = "",
): Answer<N> {
  const [answer, setAnswer] = useState<Answer<N>>({});
  useAbortable(
    async (signal) => {
      if (!request) return setAnswer({});
      if (delay) await sleep(delay);
      setAnswer(await ask(name, request, signal));
    },
    [name, JSON.stringify(request), version],
  );
  return request ? answer : {};
}

/** An effect that starts before the frame is painted, and is told when to end. */
export function useAbortable(effect: (signal: AbortSignal) => unknown, inputs: unknown[]) {
  useLayoutEffect(() => {
    const controller = new AbortController();
    effect(controller.signal);
    return () => controller.abort();
  }, inputs);
}
