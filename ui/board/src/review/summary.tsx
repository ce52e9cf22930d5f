// What to know of a result before reading its diff.
import {
  CircleAlert,
  CircleDashed,
  CornerDownRight,
  GitCompareArrows,
  GitPullRequest,
  Info,
  LoaderCircle,
  type LucideIcon,
  TriangleAlert,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSeen } from "../actions";
import { call } from "../bridge";
import { Said } from "../detail/report";
import { useKeys } from "../diff/keys";
import { visible } from "../diff/tags";
import { cost, dotted, unmask } from "../format";
import type { Result, RunDetail, Warning } from "../generated";
import { Ansi } from "../parts/ansi";
import { lookOf } from "../parts/outcome";
import { Scroll } from "../parts/scroll";
import { Sentence } from "../parts/sentence";
import { useAnswer } from "../query";
import { messageOf, took } from "../runs";
import { attempt } from "../state";
import { sayAlone, t } from "../text";
import { outcomeWords } from "./outcomes";
import { keyOf, lineOf, titleOf } from "./results";
import { acts, causeOf, chosen, fellShort, listed } from "./state";

interface Props {
  result: Result;
  showFile: (path: string, line?: number) => void;
}

export function Summary({ result, showFile }: Props) {
  const { data: run, error } = useAnswer("run.get", { run: result.run }, 0, `${result.state} ${result.endedAt}`);
  useSeen(run);
  const look = lookOf(result);
  const files = (paths: string[]) =>
    paths.slice(0, 8).map((path) => (
      <Link key={path} onClick={() => showFile(path)}>
        <code>{visible(path)}</code>
      </Link>
    ));
  const { into, conflicts = [], pullRequest: url } = result;
  const leader = listed.value.find((other) => other.run === result.follows);
  return (
    <div class="result-summary">
      <ul class="findings" data-testid="findings">
        <Progress result={result} />
        <Finding icon={look.icon} tone={look.tone} id="verdict">
          <strong>{look.words}</strong>
          {result.check && <Check line={result.check} isNew={result.checkIsNew} run={run} />}
          {run && result.state !== "running" && messageOf(run) && <span class="soft">{messageOf(run)}</span>}
          {run && <span class="spent">{dotted(took(run) && t("worked for {0}", took(run)), cost(run))}</span>}
        </Finding>
        {!result.check && (
          <Finding icon={CircleDashed} tone="soft">
            {t("Its task has no check, so nothing tests it before it is merged.")}
          </Finding>
        )}
        {!result.applies && into && result.stage !== "replying" && (
          <Finding icon={GitCompareArrows} tone="bad" id="conflicts">
            {t("It conflicts with {0}.", into)}
            {files(conflicts)}
            {result.actions.includes("reply") && <span class="soft">{t("Merging sends it back to its agent.")}</span>}
          </Finding>
        )}
        <Warnings warnings={result.warnings} show={showFile} />
        {result.collides?.map(({ run, task, files: paths }) => (
          <Finding key={run} icon={GitCompareArrows} tone="warn" id="collision">
            {t("It collides with another result:")}
            <Other run={run} task={task} />
            <span class="soft">·</span>
            {files(paths)}
          </Finding>
        ))}
        {leader && (
          <Finding icon={CornerDownRight} tone="soft">
            {t("It builds on another result, which is merged first:")}
            <Other {...leader} />
          </Finding>
        )}
        {url && (
          <Finding icon={GitPullRequest} tone="accent">
            <Link onClick={() => attempt(() => call("window.openLink", { url }))}>{url}</Link>
          </Finding>
        )}
      </ul>
      {error && <p class="error">{error.message}</p>}
      {run && <Report run={run} />}
    </div>
  );
}

function Finding({
  icon: Icon,
  tone,
  id,
  children,
}: {
  icon: LucideIcon;
  tone: string;
  id?: string;
  children: ComponentChildren;
}) {
  return (
    <li data-kind={tone} data-testid={id}>
      <Icon data-tone={tone} />
      <div>{children}</div>
    </li>
  );
}

function Warnings({ warnings, show }: { warnings: Warning[]; show: Props["showFile"] }) {
  const [all, setAll] = useState(false);
  const visited = useRef(0);
  const placed = warnings.filter(({ path }) => path);
  const visit = (warning?: Warning) => warning?.path && show(warning.path, lineOf(warning));
  useKeys(({ key }) => (key === "w" ? () => visit(placed[visited.current++ % placed.length]) : undefined));
  const shown = all || warnings.length <= 6 ? warnings : warnings.slice(0, 5);
  return (
    <>
      {shown.map((warning) => (
        <Finding key={`${warning.kind} ${warning.path}`} icon={TriangleAlert} tone="warn" id="result-warning">
          {unmask(sayAlone(warning.phrase, warning.message))}
          {warning.path && (
            <Link onClick={() => visit(warning)}>
              {t("Show")} {warning === placed[0] && <kbd>W</kbd>}
            </Link>
          )}
        </Finding>
      ))}
      {shown !== warnings && (
        <Finding icon={TriangleAlert} tone="warn">
          <Link onClick={() => setAll(true)}>{t("Show {0} more", warnings.length - shown.length)}</Link>
        </Finding>
      )}
    </>
  );
}

function Link({ onClick, children }: { onClick: () => void; children: ComponentChildren }) {
  return (
    <button type="button" class="link" onClick={onClick}>
      {children}
    </button>
  );
}

function Other({ run, task }: { run: number; task: string }) {
  const other = listed.value.find((result) => result.run === run);
  const open = () => {
    if (other) chosen.value = keyOf(other);
  };
  return <Link onClick={open}>{other ? titleOf(other) : task}</Link>;
}

function Check({ line, isNew, run }: { line: string; isNew?: boolean; run?: RunDetail }) {
  const last = isNew ? undefined : run?.roundList.findLast((round) => round.kind === "check");
  const passed = last?.exitCode === 0;
  return (
    <span data-testid="check">
      <code title={line}>{unmask(line)}</code>{" "}
      {run && run.state !== "running" && (
        <span data-tone={passed ? "ok" : last ? "bad" : "warn"}>
          {passed ? t("passed") : last ? t("did not pass") : t("was not run")}
        </span>
      )}
    </span>
  );
}

/** How its landing is going, or why the last one left it here, with what the check printed. */
function Progress({ result }: { result: Result }) {
  const act = acts.value.find((act) => keyOf(act.result) === keyOf(result));
  const failed = act && fellShort(act) ? act : undefined;
  const note = sayAlone(result.note?.phrase, result.note?.message);
  const busy = result.stage === "landing" || result.stage === "replying";
  const output = failed?.landing?.output?.trimEnd();
  const end = useRef<HTMLElement>(null);
  useLayoutEffect(() => end.current?.scrollTo(0, end.current.scrollHeight), [output]);
  if (!failed && !note && !busy) return null;
  const cameBack = !busy && failed && failed.result.run !== result.run;
  const stage = result.stage === "landing" ? t("Merging…") : t("Back with its agent");
  const heading = busy ? stage : cameBack ? t("Why it was revised") : failed && outcomeWords(failed);
  return (
    <Finding
      icon={busy ? LoaderCircle : cameBack ? Info : CircleAlert}
      tone={busy ? "accent" : cameBack ? "soft" : "warn"}
      id="progress"
    >
      {heading && <strong>{heading}</strong>}
      <span>
        <Sentence text={failed && (!busy || !note) ? causeOf(failed) : note} />
      </span>
      {output && (
        <Scroll id="check-output" label={t("What the check printed")} ref={end}>
          <pre>
            <Ansi text={output} />
          </pre>
        </Scroll>
      )}
    </Finding>
  );
}

/** A long report starts cut short, so that the diff is in sight. */
function Report({ run }: { run: RunDetail }) {
  const ref = useRef<HTMLDivElement>(null);
  const [long, setLong] = useState(false);
  const [whole, setWhole] = useState(false);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setLong((ref.current?.offsetHeight ?? 0) > 180));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  useKeys(({ key }) => (key === "e" ? () => setWhole(!whole) : undefined));
  return (
    <div data-testid="report">
      <div class="said" data-cut={long && !whole}>
        <div ref={ref}>
          <Said run={run} />
        </div>
      </div>
      {long && (
        <Link onClick={() => setWhole(!whole)}>
          {whole ? t("Show less") : t("Show the whole report")} <kbd>E</kbd>
        </Link>
      )}
    </div>
  );
}
