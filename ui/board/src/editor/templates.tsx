import {
  BookCheck,
  Bug,
  CircleDot,
  FlaskConical,
  type LucideIcon,
  MessageSquareReply,
  Newspaper,
  PackageCheck,
  RefreshCw,
  ScanSearch,
  Tag,
  Workflow,
} from "lucide-preact";
import type { Action } from "../actions";
import type { Template } from "../bridge";
import type { Patch, TemplateName } from "../generated";
import { useAnswer } from "../query";
import { cronWords, intervalWords } from "../schedule";
import { type Text, t } from "../text";
import { fromTemplate } from "./open";

/** The files in assets/templates, in the order in which they are offered. */
const cards: Record<TemplateName, [icon: LucideIcon, title: Text, about: Text]> = {
  "morning-brief": [Newspaper, "Morning brief", "What changed, and what needs a look."],
  "fix-tests": [Bug, "Fix failing tests", "Mends them overnight, on a branch."],
  "fix-labelled-issues": [CircleDot, "Fix labelled issues", "A branch for each GitHub issue labelled “agent”."],
  "fix-failing-ci": [Workflow, "Fix failing CI", "A branch for each GitHub workflow that breaks."],
  "answer-review-comments": [MessageSquareReply, "Answer review comments", "Drafts a reply and a patch for each."],
  "review-commits": [ScanSearch, "Review the day’s commits", "Finds bugs, and changes nothing."],
  "update-dependencies": [PackageCheck, "Update dependencies", "Takes the updates that pass the tests."],
  "add-tests": [FlaskConical, "Add missing tests", "Covers the riskiest untested code."],
  "check-docs": [BookCheck, "Keep the docs true", "Corrects what the code has outgrown."],
  "release-notes": [Tag, "Draft release notes", "From the commits since the last tag."],
  "fetch-repository": [RefreshCw, "Keep a repository fetched", "A plain command, with no agent."],
};

function worded(templates: Template[]) {
  return Object.entries(cards).flatMap(([name, [icon, title, about]]) => {
    const found = templates.find((template) => template.name === name);
    return found ? [{ name, icon, about: t(about), task: { ...found.task, name: undefined, title: t(title) } }] : [];
  });
}

export function templateActions(templates: Template[]): Action[] {
  return worded(templates).map(({ name, icon, task }) => ({
    id: `template-${name}`,
    label: task.title,
    icon,
    perform: () => fromTemplate(task),
  }));
}

export function TemplateCards({ onPick }: { onPick: (task: Patch) => void }) {
  const templates = useAnswer("window.templates", {}).data?.templates ?? [];
  return (
    <div class="cards">
      {worded(templates).map(({ name, icon: Icon, about, task }) => (
        <button key={name} type="button" data-testid={`template-${name}`} onClick={() => onPick(task)}>
          <Icon data-tone="accent" />
          <span>
            <strong>{task.title}</strong>
            <span class="soft">{about}</span>
            <small>{task.cron ? cronWords(task.cron) : task.every ? intervalWords(task.every) : t("Once")}</small>
          </span>
        </button>
      ))}
    </div>
  );
}
