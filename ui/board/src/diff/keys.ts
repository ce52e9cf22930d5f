import { useLayoutEffect, useRef } from "preact/hooks";

/** Takes keys wherever the focus is, unless that is in a field or a dialog. It comes before the board's own. */
export function useKeys(actionFor: (event: KeyboardEvent) => (() => void) | undefined) {
  const latest = useRef(actionFor);
  latest.current = actionFor;
  useLayoutEffect(() => {
    const keyDown = (event: KeyboardEvent) => {
      // Many keyboards need Alt or AltGr for a bracket.
      const command = event.key !== "Enter" && (event.metaKey || (event.ctrlKey && !event.altKey));
      const taken = (event.target as Element).closest("input:not([type=radio]), textarea, select, dialog");
      const action = event.defaultPrevented || command || taken ? undefined : latest.current(event);
      if (action) event.preventDefault();
      action?.();
    };
    document.addEventListener("keydown", keyDown);
    return () => document.removeEventListener("keydown", keyDown);
  }, []);
}
