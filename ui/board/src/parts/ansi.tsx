// Terminal output, with its colours.

import Anser from "anser";
import { useMemo } from "preact/hooks";
import { lastDrawn } from "../terminal";

/** Every colour is mapped to one of the theme's, which are all readable on its background. */
export function Ansi({ text }: { text: string }) {
  return useMemo(
    () => (
      <>
        {Anser.ansiToJson(lastDrawn(text), { use_classes: true, remove_empty: true }).map((part, index) => {
          const colour = (part.bg || part.fg)?.replace("bright-", "");
          const classes = [colour, ...part.decorations.map((name) => `ansi-${name}`)].filter(Boolean).join(" ");
          return classes ? (
            <span key={index} class={classes}>
              {part.content}
            </span>
          ) : (
            part.content
          );
        })}
      </>
    ),
    [text],
  );
}
