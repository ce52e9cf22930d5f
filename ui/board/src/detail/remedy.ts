// What is most likely to put a failed run right.
import { unmask } from "../format";
import type { Reason, Run } from "../generated";
import { t } from "../text";

const fixedByEditing: Reason[] = ["spawn", "gate", "budget", "timeout"];
const fixedByReplying: Reason[] = ["blocked", "stalled", "rounds", "check"];

/** What would have to be allowed for the run's denied tools to work. */
export const grantsOf = (run: Run) => [...new Set(run.denials?.flatMap((denial) => denial.allow ?? []))];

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

export type Remedy = "sign-in" | "set-up" | "allow" | "review" | "edit" | "reply" | "again";

/** There is none while Go allows neither a reply nor another run. */
export function remedyOf(run: Run): Remedy | undefined {
  const canReply = run.actions?.includes("reply");
  const grants = canReply ? grantsOf(run) : [];
  if (run.reason === "auth") return "sign-in";
  // Of the reasons not to start, only a missing agent has a message that names its setting.
  if (run.reason === "spawn" && run.message.includes("agents.")) return "set-up";
  // One click grants only what the button can spell out in full.
  if (grants.length > 0) return grants.length === 1 && grants.join().length <= 36 ? "allow" : "review";
  if (fixedByEditing.includes(run.reason)) return "edit";
  if (canReply && fixedByReplying.includes(run.reason)) return "reply";
  return run.actions?.includes("retry") ? "again" : undefined;
}
