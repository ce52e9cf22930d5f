// The rows of a diff. Their text only ever becomes text nodes.
import type { ComponentChildren } from "preact";
import { memo } from "preact/compat";
import { useState } from "preact/hooks";
import { unmask } from "../format";
import { t } from "../text";
import { piecesOf } from "./colour";
import type { Block, Line } from "./model";

interface Props {
  block: Block;
  /** Only if it is in this block, so that moving it redraws no other. */
  cursor?: Line;
  under?: (line: Line) => ComponentChildren;
}

export const Rows = memo(({ block, cursor, under }: Props) => (
  <>
    {block.rows.map((row) => {
      const [left, right] = row;
      return (
        <>
          {row.length === 2 ? (
            <div class="pair">
              <Code line={left} side="old" chosen={left === cursor && left !== right} />
              <Code line={right} side="new" chosen={right === cursor} />
            </div>
          ) : (
            <Code line={left} chosen={left === cursor} />
          )}
          {left && under?.(left)}
          {right && right !== left && under?.(right)}
        </>
      );
    })}
  </>
));

const signs = { added: "+", removed: "-", same: " ", hunk: "" };
const shownAtFirst = 2000;

function Code({ line, side, chosen }: { line?: Line; side?: "old" | "new"; chosen: boolean }) {
  const [shown, setShown] = useState(shownAtFirst);
  if (!line) return <div class="line none" />;
  const hidden = line.text.length - shown;
  const pieces = hidden > 0 ? [{ text: line.text.slice(0, shown) }] : piecesOf(line);
  // The numbers are attributes, so that they stay out of what is selected and copied.
  return (
    <div class={`line ${line.kind}`} data-line={line.index} data-cursor={chosen || undefined}>
      <i data-old={(side !== "new" && line.old) || undefined} data-new={(side !== "old" && line.new) || undefined} />
      <b>{signs[line.kind]}</b>
      <code>
        {pieces.map(({ text, colour, changed }) =>
          colour || changed ? (
            <span class={colour && `is-${colour}`} data-changed={changed || undefined}>
              {unmask(text)}
            </span>
          ) : (
            unmask(text)
          ),
        )}
        {hidden > 0 && (
          <button type="button" data-testid="more-of-line" onClick={() => setShown(shown * 10)}>
            {t("… {0} more {character|characters}", hidden)}
          </button>
        )}
        {line.endsInCR && line.file.mixedEndings && <small data-says="CRLF" />}
        {line.lacksNewline && line.file.newMode !== "120000" && <small data-says={t("no newline at the end")} />}
        {"\n"}
      </code>
    </div>
  );
}
