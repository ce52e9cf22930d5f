// How the waiting results are grouped, described and stepped through.
import type { Result, Warning } from "../generated";
import { t } from "../text";

/** It stays the same through replies, while the run changes. */
export const keyOf = (result: Result) => `${result.repository}\n${result.branch}`;

export const titleOf = (result: Result) => result.title || result.task;

interface RepositoryGroup {
  repository: string;
  /** Its folder's name, with as much of the path as tells it from the others. */
  name: string;
  results: Result[];
}

export function grouped(results: Result[]): RepositoryGroup[] {
  const repositories = [...new Set(results.map((result) => result.repository))];
  const tail = (path: string, parts: number) => path.split(/[\\/]/).slice(-parts).join("/");
  return repositories.map((repository) => {
    let parts = 1;
    const clashes = (other: string) => other !== repository && tail(other, parts) === tail(repository, parts);
    while (parts < repository.length && repositories.some(clashes)) parts++;
    return { repository, name: tail(repository, parts), results: results.filter((r) => r.repository === repository) };
  });
}

/** The next result that waits for the user, round the end of the list. */
export function nextWaiting(results: Result[], from: string): Result | undefined {
  const at = results.findIndex((result) => keyOf(result) === from);
  return [...results.slice(at + 1), ...results.slice(0, Math.max(at, 0))].find((result) => result.stage === "waiting");
}

interface Standing {
  words: string;
  tone: "ok" | "bad" | "warn" | "accent" | "soft";
}

/** What there is to know of a result before opening it, gravest first. */
export function standingsOf(result: Result, hasUnsent: boolean): Standing[] {
  const { stage, warnings, collides = [] } = result;
  if (stage === "landing") return [{ words: t("Merging…"), tone: "accent" }];
  if (stage === "replying") return [{ words: t("Back with its agent"), tone: "accent" }];
  const all: [unknown, string, Standing["tone"]][] = [
    [stage === "pr", t("Pull request open"), "accent"],
    [!result.applies && result.into, t("Conflicts"), "bad"],
    [warnings.length, t("{0} {warning|warnings}", warnings.length), "warn"],
    [collides.length, t("Collides"), "warn"],
    [result.revised, t("Revised"), "accent"],
    [hasUnsent, t("Not sent yet"), "accent"],
    [!result.into, t("Needs a branch"), "warn"],
    [result.ready && !hasUnsent, result.applies ? t("Ready") : t("Will go back"), result.applies ? "ok" : "soft"],
    [!result.check, t("No check"), "soft"],
  ];
  return all.filter(([holds]) => holds).map(([, words, tone]) => ({ words, tone }));
}

const namesLine = /^warn\.(secret|test-(skipped|loosened|expectation))$/;

/** The line of the new file that a warning is about, or 0. */
export const lineOf = ({ phrase }: Warning) => (namesLine.test(phrase.code) ? Number(phrase.args?.[1]) : 0);
