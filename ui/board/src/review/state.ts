// What the user is doing in the Review view. It outlives the view, since a landing goes on without it.
import { batch, computed, signal } from "@preact/signals";
import { call } from "../bridge";
import type { Landing, Landings, Result } from "../generated";
import { Refusal } from "../refusal";
import { save, saved } from "../saved";
import { toast, view } from "../state";
import { sayAlone, t } from "../text";
import { type Feedback, filed, noFeedback, replyText, unsent } from "./feedback";
import { keyOf, nextWaiting, titleOf } from "./results";

export type Verb = "merge" | "pr" | "discard" | "reply";

/** One thing that the user did to one result. */
export interface Act {
  id: number;
  verb: Verb;
  result: Result;
  /** It has neither of these until it has ended. */
  landing?: Landing;
  refusal?: Refusal;
  undo?: "wanted" | "done";
}

export const listed = signal<Result[]>([]);
export const chosen = signal("");
/** Newest first. */
export const acts = signal<Act[]>([]);

export const isUnderWay = (act: Act) => !act.landing && !act.refusal;

/** The list as the user has left it, before Go has said so too. */
export const results = computed(() =>
  listed.value.flatMap((result): Result[] => {
    const act = acts.value.find((act) => act.result.run === result.run);
    if (!act || act.undo === "done") return [result];
    if (act.verb === "discard" && isUnderWay(act)) return [];
    if (!isUnderWay(act)) return [result];
    const stage = ({ merge: "landing", pr: "pr", reply: "replying", discard: result.stage } as const)[act.verb];
    return [{ ...result, stage, ready: false, actions: result.actions.filter((verb) => verb === "stop") }];
  }),
);

export const current = computed(
  () =>
    results.value.find((result) => keyOf(result) === chosen.value) ??
    nextWaiting(results.value, "") ??
    results.value[0],
);

/** Takes a fresh list. If the chosen result has left it, the one after it is next. */
export function list(fresh: Result[]) {
  const keys = new Set(fresh.map(keyOf));
  const before = listed.value.map(keyOf);
  const at = before.indexOf(chosen.value);
  batch(() => {
    listed.value = fresh;
    if (at >= 0 && !keys.has(chosen.value)) chosen.value = before.slice(at).find((key) => keys.has(key)) ?? "";
    if (current.value && !keys.has(chosen.value)) chosen.value = keyOf(current.value);
  });
}

export const feedbackOn = (result: Result) => saved.value.reviews[keyOf(result)] ?? noFeedback;

export function keepFeedback(result: Result, feedback: Feedback) {
  save({ reviews: filed(saved.value.reviews, keyOf(result), feedback, listed.value.map(keyOf), Date.now()) });
}

let lastId = 0;
const endings = new Map<number, Promise<unknown>>();

function amend(id: number, change: Partial<Act>) {
  acts.value = acts.value.map((act) => (act.id === id ? { ...act, ...change } : act));
}

/** Moves on at once, and notes each outcome when it comes. */
function begin(verb: Verb, taken: Result[], work: () => Promise<Landings>) {
  const begun = taken.map((result) => ({ id: ++lastId, verb, result }));
  const from = current.value && keyOf(current.value);
  const others = results.value.map((result) =>
    taken.includes(result) ? { ...result, stage: "landing" as const } : result,
  );
  const next = from && taken.some((result) => keyOf(result) === from) && nextWaiting(others, from);
  batch(() => {
    // What was done to a result before is out of date, unless it can still be undone.
    const keys = taken.map(keyOf);
    const earlier = acts.value.filter((act) => !keys.includes(keyOf(act.result)) || isUnderWay(act) || canUndo(act));
    acts.value = [...[...begun].reverse(), ...earlier];
    if (next) chosen.value = keyOf(next);
  });
  const ending = work()
    .then(async (landings) => {
      // Until the list is fresh, a result that has landed would seem to wait again.
      await call("review.list", {}).then((review) => list(review.results), console.error);
      return ({ run, task }: Result): Partial<Act> => {
        const landing = landings.results.find((l) => l.run === run) ?? landings.results.find((l) => l.task === task);
        return landing ? { landing } : { refusal: Refusal.from(t("It no longer waits for review.")) };
      };
    })
    .catch((error) => (): Partial<Act> => ({ refusal: Refusal.from(error) }))
    .then((outcomeOf) =>
      batch(() => {
        for (const act of begun) {
          amend(act.id, outcomeOf(act.result));
          endings.delete(act.id);
          tellElsewhere({ ...act, ...outcomeOf(act.result) });
        }
      }),
    );
  for (const { id } of begun) endings.set(id, ending);
}

export const fellShort = ({ verb, landing, refusal }: Act) =>
  !!refusal || (verb !== "reply" && ["sent-back", "waiting", "passed"].includes(landing?.outcome ?? ""));

export const causeOf = ({ landing, refusal }: Act) => refusal?.alone ?? sayAlone(landing?.phrase, landing?.message);

function tellElsewhere(act: Act) {
  if (view.value !== "review" && fellShort(act)) {
    toast.value = { text: t("{0}: {1}", titleOf(act.result), causeOf(act)), failed: true };
  }
}

/** With the version that was shown, so that a revision which came meanwhile is not acted on unseen. */
const refs = (taken: Result[]) => ({ results: taken.map(({ run, version }) => ({ run, version })) });

export const merge = (taken: Result[], into?: string) =>
  begin("merge", taken, () => call("review.merge", { ...refs(taken), into }));

export const stop = (result: Result) => call("review.stop", refs([result]));

export const propose = (result: Result, into?: string) =>
  begin("pr", [result], () => call("review.pr", { run: result.run, version: result.version, into }));

export const discard = (result: Result) => begin("discard", [result], () => call("review.discard", refs([result])));

/** One on which the user has begun to write is not ready, whatever Go thinks of it. */
export const readyResults = () => results.value.filter((result) => result.ready && !replyText(feedbackOn(result)));

export function reply(result: Result) {
  const sent = feedbackOn(result);
  const { run, task } = result;
  begin("reply", [result], async () => {
    await call("run.reply", { run, text: replyText(sent) });
    keepFeedback(result, unsent(feedbackOn(result), sent));
    return { results: [{ run, task, outcome: "sent-back", message: "", phrase: { code: "" } }] };
  });
}

export const canUndo = (act: Act) => !act.undo && (act.verb === "merge" || act.verb === "discard") && !fellShort(act);

/** A merge that is still under way is stopped. If it is too late for that, it is taken back when it has ended. */
export async function undo({ id, verb, result }: Act) {
  amend(id, { undo: "wanted" });
  if (verb === "merge" && endings.has(id)) await stop(result).catch(console.error);
  await endings.get(id);
  const act = acts.value.find((act) => act.id === id);
  if (!act?.landing || fellShort(act)) return amend(id, { undo: undefined });
  try {
    await call("run.undo", { run: act.landing.run });
  } catch (error) {
    amend(id, { undo: undefined });
    throw error;
  }
  list((await call("review.list", {})).results);
  amend(id, { undo: "done" });
  if (listed.value.some((other) => keyOf(other) === keyOf(result))) chosen.value = keyOf(result);
}
