// What a pane says when it has nothing else to show.
import { CircleAlert, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { refreshAll } from "../query";
import type { Refusal } from "../refusal";
import { t } from "../text";
import { Button } from "./button";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  text?: string;
  children?: ComponentChildren;
}

export function Empty({ icon: Icon, title, text, children }: EmptyProps) {
  return (
    <div class="empty" data-testid="empty">
      <Icon />
      <strong>{title}</strong>
      {text && <p>{text}</p>}
      {children}
    </div>
  );
}

export function Failure({ error, retry = refreshAll }: { error: Refusal; retry?: () => void }) {
  return (
    <Empty icon={CircleAlert} title={t("This could not be loaded")} text={error.message}>
      <Button id="retry" label={t("Try again")} onClick={retry} />
    </Empty>
  );
}

/** Stands in for an answer that has not come. It stays invisible unless the wait is long. */
export function Pending({ error }: { error?: Refusal }) {
  if (error) return <Failure error={error} />;
  return (
    <div class="empty loading" data-testid="loading">
      {t("Loading…")}
    </div>
  );
}
