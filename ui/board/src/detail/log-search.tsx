// The lines of a log that match a search.

import { useState } from "preact/hooks";
import { call } from "../bridge";
import { Pending } from "../parts/empty";
import { Scroll } from "../parts/scroll";
import { sleep, useAbortable } from "../query";
import { Refusal } from "../refusal";
import { t } from "../text";
import { type Match, mostMatches, searchLog } from "./log-matches";

const pieceBytes = 1 << 20;

export function Matches({ run, text, onPick }: { run: number; text: string; onPick: (offset: number) => void }) {
  const [state, setState] = useState({ matches: [] as Match[], share: 0 });
  const [error, setError] = useState<Refusal>();
  const search = async (signal: AbortSignal) => {
    setState({ matches: [], share: 0 });
    await sleep(150);
    await searchLog(text, (offset) => call("run.log", { run, offset, limit: pieceBytes }, signal), setState);
  };
  useAbortable((signal) => search(signal).catch((failure) => setError(Refusal.from(failure))), [run, text]);

  if (error) return <Pending error={error} />;
  const { matches, share } = state;
  const total =
    matches.length === mostMatches
      ? t("The first {0} matching lines", mostMatches)
      : t("{0} matching {line|lines}", matches.length);
  return (
    <Scroll id="matches" label={t("Search the whole log")}>
      <p class="soft" role="status">
        {share < 1 ? t("Searching… {0}%", Math.floor(share * 100)) : total}
      </p>
      {matches.map(({ offset, parts: [before, found, after] }) => (
        <button key={offset} type="button" title={t("Show in the log")} onClick={() => onPick(offset)}>
          {before}
          <mark>{found}</mark>
          {after}
        </button>
      ))}
    </Scroll>
  );
}
