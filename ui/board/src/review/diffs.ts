import { useState } from "preact/hooks";
import { call } from "../bridge";
import type { Diff, Result } from "../generated";
import { sleep, useAbortable } from "../query";
import { Refusal } from "../refusal";

// The last few diffs and the next one, so that a result is drawn whole in the frame in which it is chosen.
const kept = new Map<string, { coming: Promise<Diff>; diff?: Diff }>();

const versionOf = ({ version }: Result, since: boolean) => `${version} ${since}`;

function fetchDiff(result: Result, since: boolean) {
  const version = versionOf(result, since);
  const entry = kept.get(version) ?? { coming: call("review.diff", { run: result.run, since }) };
  kept.delete(version);
  kept.set(version, entry);
  for (const old of [...kept.keys()].slice(0, -4)) kept.delete(old);
  entry.coming.then(
    (diff) => {
      entry.diff = diff;
    },
    () => kept.delete(version),
  );
  return entry.coming;
}

export function useDiff(result: Result, since: boolean, next?: Result) {
  const version = versionOf(result, since);
  const [answer, setAnswer] = useState<{ version: string; diff?: Diff; error?: Refusal }>();
  const [tries, setTries] = useState(0);
  useAbortable(
    async (signal) => {
      const came = await fetchDiff(result, since).then(
        (diff) => ({ diff }),
        (error) => ({ error: Refusal.from(error) }),
      );
      if (signal.aborted) return;
      setAnswer({ version, ...came });
      if (!next) return;
      if (next.added + next.removed > 5000) await sleep(500); // not while the user is only passing through
      if (!signal.aborted) fetchDiff(next, false);
    },
    [version, tries],
  );
  const { diff, error } = answer?.version === version ? answer : { diff: kept.get(version)?.diff, error: undefined };
  return { diff, error, retry: () => setTries(tries + 1) };
}
