import type { ComponentChildren } from "preact";
import { unmask } from "../format";
import { t } from "../text";

/** A run can touch a hundred thousand files, which no one reads and no window draws quickly. */
const mostListed = 1000;

interface Props {
  title: string;
  paths?: string[];
  id?: string;
  /** How many were left off before the list came here. */
  more?: number;
  children?: ComponentChildren;
}

/** A list of paths under a heading, or nothing if there are none. */
export function Paths({ title, paths, id, more = 0, children }: Props) {
  if (!paths?.length) return null;
  const rest = more + Math.max(paths.length - mostListed, 0);
  return (
    <section class="paths" data-testid={id}>
      <h3>{title}</h3>
      {children && <p class="soft">{children}</p>}
      <ul>
        {paths.slice(0, mostListed).map((path) => (
          <li key={path}>
            <code>{unmask(path)}</code>
          </li>
        ))}
        {rest > 0 && <li class="soft">{t("and {0} more", rest)}</li>}
      </ul>
    </section>
  );
}
