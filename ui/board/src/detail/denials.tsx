// What a run was denied, and what the user can do about each.

import { Ban } from "lucide-preact";
import { useState } from "preact/hooks";
import { editTask } from "../editor/open";
import { unmask } from "../format";
import type { Run } from "../generated";
import { Button } from "../parts/button";
import { flipped } from "../sets";
import { say, t } from "../text";
import { beyondGrants, grantsOf, grantWords } from "./remedy";

interface Props {
  run: Run;
  onAllow: (grants: string[], always: boolean) => unknown;
  onAnotherWay: () => unknown;
}

/** The list scrolls by itself, so that the buttons stay in sight. */
export function Denials({ run, onAllow, onAnotherWay }: Props) {
  const [withheld, setWithheld] = useState<ReadonlySet<string>>(new Set());
  const [grants, others] = [grantsOf(run), beyondGrants(run)];
  if (grants.length + others.length === 0) return null;
  const chosen = grants.filter((grant) => !withheld.has(grant));
  return (
    <div class="grants" data-testid="grants">
      <p class="inline">
        <Ban data-tone="warn" />
        <span class="spacer">{t("The agent was denied:")}</span>
        {grants.length > 1 && (
          <Button
            id="grants-all"
            look="quiet"
            label={t("{0} of {1} chosen", chosen.length, grants.length)}
            hint={t("Choose all, or none")}
            onClick={() => setWithheld(new Set(withheld.size > 0 ? [] : grants))}
          />
        )}
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what can take the focus */}
      <ul tabIndex={0} aria-label={t("The agent was denied:")}>
        {others.map(({ tool, detail, detailPhrase }, index) => (
          <li key={index}>
            <code>{unmask(say(detailPhrase, detail) || tool)}</code> <small>{t("cannot be allowed by itself")}</small>
          </li>
        ))}
        {grants.map((grant, index) => (
          <li key={grant}>
            <label>
              <input
                type="checkbox"
                data-testid={`grant-${index}`}
                checked={chosen.includes(grant)}
                onChange={() => setWithheld((old) => flipped(old, grant))}
              />
              {grantWords(grant)}
            </label>
          </li>
        ))}
      </ul>
      <div class="choices">
        {others.length > 0 && (
          <>
            <Button id="change-access" label={t("Change access…")} onClick={() => editTask(run.task)} />
            <Button
              id="another-way"
              look={grants.length > 0 ? undefined : "primary"}
              label={t("Ask for another way")}
              hint={t("Writes a reply that asks for plain commands, which you can allow one by one")}
              onClick={onAnotherWay}
            />
          </>
        )}
        {grants.length > 0 && (
          <>
            <Button
              id="allow-always"
              label={t("Always allow")}
              hint={t("Allow this for the task from now on, and go on")}
              disabled={chosen.length === 0}
              onClick={() => onAllow(chosen, true)}
            />
            <Button
              id="allow-once"
              look="primary"
              label={t("Allow once and go on")}
              disabled={chosen.length === 0}
              onClick={() => onAllow(chosen, false)}
            />
          </>
        )}
      </div>
    </div>
  );
}
