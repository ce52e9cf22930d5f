// A window on a log of any size. It opens at the end, and moves as the user reads.

import { ArrowDownToLine, ArrowUpToLine } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../bridge";
import type { LogChunk } from "../generated";
import { Ansi } from "../parts/ansi";
import { Button } from "../parts/button";
import { SearchBox } from "../parts/controls";
import { Pending } from "../parts/empty";
import { distanceToEnd, Scroll } from "../parts/scroll";
import { useAbortable } from "../query";
import { Refusal } from "../refusal";
import { t } from "../text";
import { append, blockBytes, wholeLines } from "./log-blocks";
import { Matches } from "./log-search";
import { rest } from "./streams";

const mostBlocks = 24;
const fromEnd = -blockBytes;

export function Log({ run }: { run: number }) {
  const [text, setText] = useState("");
  const [start, setStart] = useState({ offset: fromEnd, turn: 0 });
  const [following, setFollowing] = useState(true);
  const jump = (offset: number) => {
    setText("");
    setFollowing(offset < 0);
    setStart({ offset, turn: start.turn + 1 });
  };
  return (
    <>
      <div class="log-tools">
        <SearchBox id="log-search" label={t("Search the whole log")} value={text} onChange={setText} />
        <Button id="log-start" look="icon" icon={ArrowUpToLine} label={t("Go to the start")} onClick={() => jump(0)} />
        <Button
          id="log-follow"
          look="quiet"
          icon={ArrowDownToLine}
          label={t("Follow")}
          pressed={following}
          onClick={() => (following && !text ? setFollowing(false) : jump(fromEnd))}
        />
      </div>
      {text ? (
        <Matches run={run} text={text} onPick={jump} />
      ) : (
        <Lines key={start.turn} run={run} start={start.offset} following={following} onFollow={setFollowing} />
      )}
    </>
  );
}

interface LinesProps {
  run: number;
  start: number;
  following: boolean;
  onFollow: (following: boolean) => void;
}

function Lines({ run, start, following, onFollow }: LinesProps) {
  const [blocks, setBlocks] = useState<LogChunk[]>([]);
  const [error, setError] = useState<Refusal>();
  const [nearEnd, setNearEnd] = useState(false);
  const ref = useRef<HTMLElement>(null);
  // A block and where it was on screen, to hold the text still while others come and go above it.
  const anchor = useRef<{ block: Element; top: number } | null>(null);
  const first = blocks[0];
  const last = blocks.at(-1);

  const show = (change: (blocks: LogChunk[]) => LogChunk[]) => {
    const drawn = [...(ref.current?.querySelectorAll("pre") ?? [])];
    const block = drawn.find((pre) => pre.getBoundingClientRect().bottom > 0);
    anchor.current = block ? { block, top: block.getBoundingClientRect().top } : null;
    setBlocks(change);
  };

  const wantsMore = !last || (!last.ended && (following || nearEnd));
  useAbortable(
    async (signal) => {
      if (!wantsMore) return;
      if (last) await rest();
      const fellBehind = last && following && last.size - last.next > 4 * blockBytes;
      const fresh = !last || fellBehind;
      const offset = last ? (fellBehind ? fromEnd : last.next) : start;
      try {
        const chunk = await call("run.log", { run, offset, limit: 2 * blockBytes, wait: !fresh }, signal);
        show((old) => (fresh ? [offset < 0 ? wholeLines(chunk) : chunk] : append(old, chunk).slice(-mostBlocks)));
      } catch (failure) {
        setError(Refusal.from(failure));
      }
    },
    [wantsMore, last],
  );

  const earlier = async () => {
    if (!first) return;
    const offset = Math.max(first.offset - 2 * blockBytes, 0);
    const chunk = wholeLines(await call("run.log", { run, offset, limit: first.offset - offset }));
    onFollow(false);
    show((old) => [chunk, ...old].slice(0, mostBlocks));
  };

  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const held = anchor.current;
    anchor.current = null;
    if (following) element.scrollTop = element.scrollHeight;
    else if (held?.block.isConnected) element.scrollTop += held.block.getBoundingClientRect().top - held.top;
    setNearEnd(distanceToEnd(element) < 600);
  }, [blocks, following]);

  const lastTop = useRef(0);
  const scrolled = () => {
    if (!ref.current || !last) return;
    const distance = distanceToEnd(ref.current);
    const top = ref.current.scrollTop;
    setNearEnd(distance < 600);
    if (top < lastTop.current && distance > 8) onFollow(false);
    else if (top > lastTop.current && distance <= 8 && last.next === last.size) onFollow(true);
    lastTop.current = top;
  };

  if (!first || !last || error) return <Pending error={error} />;
  return (
    <Scroll ref={ref} id="log" label={t("Log")} onScroll={scrolled}>
      {first.offset > 0 && <Button id="earlier" label={t("Show earlier")} onClick={earlier} />}
      {blocks.map((block) => (
        <pre key={block.offset}>
          <Ansi text={block.text} />
        </pre>
      ))}
      {last.size === 0 && <p class="empty">{last.ended ? t("No output") : t("No output yet")}</p>}
    </Scroll>
  );
}
