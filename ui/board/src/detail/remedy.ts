// What is most likely to put a failed run right.
import { unmask } from "../format";
import type { Phrase, PhraseCode, Reason, Run } from "../generated";
import { t } from "../text";

const fixedByEditing: Reason[] = ["spawn", "gate", "budget", "timeout"];
const fixedByReplying: Reason[] = ["blocked", "stalled", "rounds", "check", "unconfirmed", "deadline"];

/** What would have to be allowed for the run's denied tools to work. */
export const grantsOf = (run: Run) => [...new Set(run.denials?.flatMap((denial) => denial.allow ?? []))];

/** The denials that no entry of the allow field would lift, such as a line that needs a shell. */
export const beyondGrants = (run: Run) => run.denials?.filter((denial) => !denial.allow) ?? [];

/** What the agent is told about those. It is sent, so it stays in English. */
export const anotherWay = (run: Run) =>
  [
    "These stay refused:",
    ...beyondGrants(run).map(({ tool, detail }) => `- ${tool}${detail ? `: ${detail}` : ""}`),
    "Do without them. In place of a shell line, run plain commands one at a time, with no pipes, wildcards or substitutions. If one of those is refused, say so, and I can allow it.",
  ].join("\n");

export function grantWords(grant: string): string {
  const [, kind, what = ""] = /^(\w+):(.*)$/s.exec(unmask(grant)) ?? [];
  if (kind === "command") return t("the command “{0}”", what);
  if (kind === "path") return t("the folder {0}", what);
  if (kind === "tool") return t("the tool {0}", what);
  if (kind === "host") return t("the host {0}", what);
  if (kind === "env") return t("the variable {0}", what);
  if (kind === "check") return t("a check with all your rights");
  return grant === "network" ? t("the network") : grant;
}

/** The advice that a missing agent's message ends in, where Settings is the place to follow it. */
const setUpCodes: PhraseCode[] = ["agent.give-path", "agent.no-program"];

const advisesSetUp = ({ code, args = [] }: Phrase): boolean =>
  setUpCodes.includes(code as PhraseCode) || args.some((arg) => typeof arg === "object" && advisesSetUp(arg as Phrase));

/** A message that was stored without a phrase can only be told by the setting that it names. */
const lacksAgent = ({ phrase, message }: Run) => (phrase ? advisesSetUp(phrase) : message.includes("agents."));

export type Remedy = "sign-in" | "set-up" | "allow" | "review" | "edit" | "reply" | "again";

/** There is none while Go allows neither a reply nor another run. */
export function remedyOf(run: Run): Remedy | undefined {
  const canReply = run.actions?.includes("reply");
  const grants = canReply ? grantsOf(run) : [];
  if (run.reason === "auth") return "sign-in";
  if (run.reason === "spawn" && lacksAgent(run)) return "set-up";
  // One click grants only what the button can spell out in full.
  if (grants.length > 0)
    return grants.length === 1 && beyondGrants(run).length === 0 && grants.join().length <= 36 ? "allow" : "review";
  if (canReply && beyondGrants(run).length > 0 && run.reason === "blocked") return "review";
  if (fixedByEditing.includes(run.reason)) return "edit";
  if (canReply && fixedByReplying.includes(run.reason)) return "reply";
  return run.actions?.includes("retry") ? "again" : undefined;
}
