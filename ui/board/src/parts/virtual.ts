import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
  type VirtualizerOptions,
} from "@tanstack/virtual-core";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

type Options = VirtualizerOptions<HTMLDivElement, Element>;

/** Says which items of a long list are in sight in the element that gets `ref`, and redraws when that changes. */
export function useVirtualizer(options: Pick<Options, "count" | "estimateSize"> & Partial<Options>) {
  const ref = useRef<HTMLDivElement>(null);
  const [, redraw] = useState({});
  const [virtual] = useState(
    () =>
      new Virtualizer<HTMLDivElement, Element>({
        getScrollElement: () => ref.current,
        initialRect: { width: innerWidth, height: innerHeight },
        overscan: 2,
        scrollToFn: elementScroll,
        observeElementRect,
        observeElementOffset,
        onChange: () => redraw({}),
        ...options,
      }),
  );
  virtual.setOptions({ ...virtual.options, ...options });
  useLayoutEffect(() => virtual._didMount(), [virtual]);
  useLayoutEffect(() => virtual._willUpdate());
  return { ref, virtual };
}
