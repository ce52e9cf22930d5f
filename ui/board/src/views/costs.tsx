// Where the money and the tokens went.
import { signal } from "@preact/signals";
import { ChevronRight } from "lucide-preact";
import { agentName } from "../agents";
import { dotted, spending } from "../format";
import type { Cost, RunQuery } from "../generated";
import { Pending } from "../parts/empty";
import { useQuery } from "../query";
import { t } from "../text";

const open = signal(false);

interface Props {
  query: RunQuery;
  onNarrow: (to: Pick<RunQuery, "name" | "agent">) => void;
}

export function Costs(props: Props) {
  return (
    <details
      class="costs"
      open={open.value}
      onToggle={(event) => {
        open.value = event.currentTarget.open;
      }}
    >
      <summary data-testid="costs">
        <ChevronRight />
        {t("Cost by task and agent")}
      </summary>
      {open.value && <Breakdown {...props} />}
    </details>
  );
}

function Breakdown({ query, onNarrow }: Props) {
  const { data, error } = useQuery("run.costs", query);
  if (!data) return <Pending error={error} />;
  if (data.tasks.length === 0) return <p class="soft">{t("No agent worked on these runs.")}</p>;
  const row = (by: "name" | "agent", label: string, cost: Cost) => (
    <button
      key={cost.name}
      type="button"
      class="nav"
      data-testid={`cost-${cost.name}`}
      disabled={!cost.name}
      onClick={() => onNarrow({ [by]: cost.name })}
    >
      <span title={cost.name}>{label}</span>
      <small>{dotted(t("{0} {run|runs}", cost.runs), spending(cost))}</small>
    </button>
  );
  return (
    <div class="breakdown">
      <div>{data.tasks.map((cost) => row("name", cost.title || cost.name || t("Other and deleted tasks"), cost))}</div>
      <div>{data.agents.map((cost) => row("agent", cost.name ? agentName(cost.name) : t("Other agents"), cost))}</div>
    </div>
  );
}
