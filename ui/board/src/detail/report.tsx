import { X } from "lucide-preact";
import { markRead } from "../actions";
import { agentName } from "../agents";
import { cost, dotted, tokens } from "../format";
import type { Delivery, RunDetail } from "../generated";
import { Ansi } from "../parts/ansi";
import { Button } from "../parts/button";
import { Facts } from "../parts/facts";
import { Markdown } from "../parts/markdown";
import { Elapsed, lookOf, Mark } from "../parts/outcome";
import { Scroll } from "../parts/scroll";
import { Sentence } from "../parts/sentence";
import { branchOf, FateNote } from "../review/fate";
import { isLive, messageOf, runTime, took, triggerWords } from "../runs";
import { say, type Text, t } from "../text";
import { midSentence, until, when } from "../time";
import { CopyFacts } from "./copy";
import { Fix, resumeAgent } from "./fix";
import { Step } from "./transcript";

const deliveryStates: Record<Delivery["state"], Text> = {
  pending: "Not delivered yet",
  delivered: "Delivered",
  failed: "Could not be delivered",
};

/** How the run stands, above every tab. */
export function Outcome({ run }: { run: RunDetail }) {
  const look = lookOf(run);
  return (
    <div class="outcome" data-testid="outcome" data-state={run.state} data-reason={run.reason} data-kind={look.tone}>
      <Mark look={look} />
      <p>
        <strong>{look.words}</strong>
        <span class="soft">
          {run.state === "running" ? (
            <Elapsed since={run.startedAt} />
          ) : (
            dotted(until(run.waitUntil) || when(runTime(run)), took(run), cost(run))
          )}
        </span>
      </p>
      {run.state === "failed" && <Fix run={run} inDetail />}
      {run.phrase?.code === "queue.agent-signed-out" && (
        <Button id="signed-in" label={t("I have signed in")} onClick={() => resumeAgent(run.agent)} />
      )}
      {run.actions?.includes("dismiss") && (
        <Button
          id="dismiss"
          look="quiet"
          icon={X}
          label={t("Dismiss")}
          hint={t("Take this off “Needs you”")}
          onClick={() => markRead(run)}
        />
      )}
      {messageOf(run) && (
        <p class="message">
          <Sentence text={messageOf(run)} />
        </p>
      )}
    </div>
  );
}

export function Report({ run }: { run: RunDetail }) {
  const steps = run.roundList.flatMap((round) => round.steps ?? []);
  const denials = run.denials?.map(({ tool, detail = "", detailPhrase }) => ({
    at: null,
    kind: "denied" as const,
    tool,
    text: detail,
    phrase: detailPhrase,
  }));
  const events = [...(denials ?? []), ...steps];
  return (
    <Scroll id="report" label={t("Report")}>
      {run.fate && <FateNote run={run} fate={run.fate} />}
      <Said run={run} />
      {events.length > 0 && <h3>{t("Along the way")}</h3>}
      {events.map((event, index) => (
        <Step key={index} event={event} />
      ))}
      <h3>{t("This run")}</h3>
      <Facts
        facts={[
          [t("Started"), dotted(when(run.startedAt), triggerWords(run.trigger))],
          [t("Due"), run.trigger === "catch-up" || !run.startedAt ? when(run.scheduledFor) : ""],
          [t("Agent"), run.agent && dotted(agentName(run.agent), run.spec?.model)],
          [
            t("Work"),
            run.agent &&
              run.rounds > 0 &&
              dotted(t("{0} {round|rounds}", run.rounds), !!run.tokens && tokens(run.tokens)),
          ],
          [t("Attempts"), run.attempts > 1 && String(run.attempts)],
          [t("Exit code"), !run.agent && run.exitCode !== null && String(run.exitCode)],
          [t("Branch"), branchOf(run)],
          ...run.deliveries.map(
            (delivery) => [t(delivery.channel ? "Channel" : "Webhook"), deliveryWords(delivery)] as const,
          ),
        ]}
      />
      {run.copy && <CopyFacts copy={run.copy} />}
    </Scroll>
  );
}

function deliveryWords({ channel, url, state, attempts, result, resultPhrase, nextAt }: Delivery): string {
  const again = state === "pending" && nextAt && t("next try {0}", midSentence(when(nextAt)));
  return `${dotted(t(deliveryStates[state]), t("{0} {attempt|attempts}", attempts), say(resultPhrase, result), again)}\n${channel ?? url}`;
}

export function Said({ run }: { run: RunDetail }) {
  if (run.words) return <Markdown text={run.words} />;
  if (isLive(run)) return <p class="soft">{t("The report appears when the run has ended.")}</p>;
  if (run.agent && run.rounds > 0) return <p class="soft">{t("The agent left no report.")}</p>;
  if (!run.output) return run.startedAt ? <p class="soft">{t("No output")}</p> : null;
  const lines = run.output.trimEnd().split("\n");
  return (
    <pre class="output">
      {lines.length > 40 && <span class="soft">{`${t("… the rest is in the log")}\n`}</span>}
      <Ansi text={lines.slice(-40).join("\n")} />
    </pre>
  );
}
